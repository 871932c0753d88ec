"""`conda_install.py FOLDER SPEC...` installs from conda-forge, which has the Pythons that Debian does not ship."""

import asyncio
import os
import sys

import rattler


async def install(prefix, *specs):
    records = await rattler.solve(["conda-forge"], specs, virtual_packages=rattler.VirtualPackage.detect())
    await rattler.install(records, prefix, show_progress=False)
    os._exit(0)  # rattler's threads can crash an interpreter that shuts down.


asyncio.run(install(*sys.argv[1:]))
