"""Which of a host's Pythons can run the modules."""

import re
import shlex
from typing import Dict, List, Optional, Sequence, Tuple

Version = Tuple[int, ...]

OUR_LEAST = (3, 6)
# From each release of ansible-core on, the oldest Python that it drives on a host.
_CORE_LEAST = [((2, 20), (3, 9)), ((2, 18), (3, 8)), ((2, 17), (3, 7))]
_CANDIDATES = [
    "python3",
    *(f"python3.{minor}" for minor in range(15, 5, -1)),
    "/usr/libexec/platform-python",
    "/usr/local/bin/python3",
    "/opt/rh/rh-python3*/root/usr/bin/python3",
    "python",
    "python2",
]
_TELL = """-c 'import sys; print("found %d.%d %s" % (sys.version_info[0], sys.version_info[1], sys.executable))'"""


def least_for(core: Version) -> Version:
    return next((python for release, python in _CORE_LEAST if core >= release), OUR_LEAST)


def probe(interpreter: str) -> str:
    """As Ansible takes it, an interpreter may be several words."""
    return " ".join([*map(shlex.quote, shlex.split(interpreter)), _TELL])


def search() -> str:
    return f"for python in {' '.join(_CANDIDATES)}; do $python {_TELL} 2>/dev/null; done; true"


def found_in(output: str) -> Dict[str, Version]:
    return {path: (int(major), int(minor)) for major, minor, path in re.findall(r"found (\d+)\.(\d+) (\S+)", output)}


def usable(found: Dict[str, Version], core: Version) -> Optional[str]:
    return next((path for path, version in found.items() if version >= least_for(core)), None)


def _dotted(version: Sequence[int]) -> str:
    return ".".join(map(str, version))


def advice(found: Dict[str, Version], core: Version) -> str:
    has = ", ".join(f"Python {_dotted(version)} at {path}" for path, version in found.items()) or "no Python"
    steps: List[str] = [
        f"Install Python {_dotted(least_for(core))} or later (the package python3, or python39 on EL 8)",
        "set ansible_python_interpreter to one that it has elsewhere",
    ]
    if least_for(core) > OUR_LEAST:
        steps.append(f"run from ansible-core 2.15 or 2.16, for which Python {_dotted(OUR_LEAST)} is enough")
    return (
        f"This host has {has}, and under ansible-core {_dotted(core)} the collection needs Python "
        f"{_dotted(least_for(core))} or later. Nothing was changed. {', or '.join(steps)}."
    )
