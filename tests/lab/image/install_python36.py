"""Install conda-forge's Python 3.6, which no supported Debian ships, into the given folder."""

import asyncio
import sys

import rattler


async def install(prefix):
    records = await rattler.solve(
        ["conda-forge"],
        ["python 3.6.* *_cpython", "pip"],
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(records, prefix, show_progress=False)


asyncio.run(install(sys.argv[1]))
