"""The command as one file. `python3 -m` on this module writes it."""

import sys

from .._system import programs
from .._system.files import write_with_mode

# Importing it brings in all that the command needs.
from . import main  # noqa: F401  # pylint: disable=unused-import

_MAIN = f"""import sys
if sys.version_info < (3, 6):
    print("COULD NOT TELL: neutron-ovs needs Python 3.6 or later.")
    sys.exit(3)
from {programs.PACKAGE}._command.main import main
sys.exit(main())
"""


def program(interpreter: str) -> bytes:
    return f"#!{interpreter}\n".encode() + programs.packed(_MAIN)


if __name__ == "__main__":
    write_with_mode(sys.argv[1], program("/usr/bin/env python3"), 0o755)
