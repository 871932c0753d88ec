"""A host's image for any published release of Neutron, with the Python and the libraries of its series."""

import functools

from ..images import NODE
from ..shell import run, say

_PYTHONS = {12: "/opt/python3.6/bin/python", 16: "/opt/python3.8/bin/python", 23: "/usr/bin/python3"}  # From then on.
# A series comes out every half year, and is tested with the libraries of that day. The last releases of 18 and 19
# need a later pyroute2, and so get those of 20.
_FIRST_DAYS = {
    12: "2018-03-01", 13: "2018-09-01", 14: "2019-04-12", 15: "2019-10-18", 16: "2020-05-15", 17: "2020-10-16",
    18: "2022-04-01", 19: "2022-04-01", 20: "2022-04-01", 21: "2022-10-07", 22: "2023-03-24", 23: "2023-10-06",
    24: "2024-04-05", 25: "2024-10-04", 26: "2025-04-04", 27: "2025-10-03", 28: "2026-04-03", 29: "2026-10-03",
}  # fmt: skip
# A series took these up later.
_HELD_BACK = {
    18: ["sqlalchemy<1.4", "neutron-lib<2.11"],
    22: ["sqlalchemy<2"],
    23: ["sqlalchemy<2"],
    24: ["sqlalchemy<2"],
}
_DOCKERFILE = """
FROM {node}
RUN python3 -m venv /opt/tools && /opt/tools/bin/pip install -q py-rattler uv \\
 && /opt/tools/bin/python /tmp/conda_install.py /opt/python3.8 'python 3.8.* *_cpython'
ENV UV_NO_CACHE=1 VIRTUAL_ENV={venv}
RUN /opt/tools/bin/uv venv --python {python} {venv} \\
 && /opt/tools/bin/uv pip install -q --exclude-newer {day} 'neutron~={series}.0' pyroute2 setuptools {held_back} \\
    --exclude-newer-package setuptools={tools_day} --exclude-newer-package wheel={tools_day} \\
 && /opt/tools/bin/uv pip install -q --no-deps neutron=={release}
"""


def series_of(release):
    return int(release.partition(".")[0])


def venv_of(release):
    return f"/openstack/venvs/neutron-{release}"


@functools.cache
def image_of(release):
    image, series = f"neutron-ovs-lab:neutron-{release}", series_of(release)
    say(f"Building {image} (about a minute, once)")
    dockerfile = _DOCKERFILE.format(
        node=NODE,
        venv=venv_of(release),
        python=_PYTHONS[max(first for first in _PYTHONS if first <= series)],
        day=_FIRST_DAYS[series],
        tools_day=_FIRST_DAYS[max(series, 14)],  # An older setuptools cannot build for uv.
        series=series,
        held_back=" ".join(f"'{each}'" for each in _HELD_BACK.get(series, ())),
        release=release,
    )
    run("docker", "build", "--force-rm", "--network=host", "-t", image, "-", stdin=dockerfile)
    return image
