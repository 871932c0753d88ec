"""Packs this very code, which Ansible deletes from the host after each task, as a program that stays."""

import inspect
import io
import sys
import zipfile

PACKAGE = "neutron_ovs"


def packed(main: str) -> bytes:
    """All that has been imported, but for what needs Ansible. The same code gives the same bytes."""
    package = __name__.rsplit(".", 2)[0] + "."
    sources = {"__main__.py": main, f"{PACKAGE}/__init__.py": ""}
    for name, module in list(sys.modules.items()):
        path = name[len(package) :].split(".")
        if name.startswith(package) and len(path) == 2 and path[0] != "_module":
            sources[f"{PACKAGE}/{path[0]}/__init__.py"] = ""
            sources[f"{PACKAGE}/{path[0]}/{path[1]}.py"] = inspect.getsource(module)
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, text in sorted(sources.items()):
            archive.writestr(zipfile.ZipInfo(name), text)
    return content.getvalue()
