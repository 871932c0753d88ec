"""Writes on the controller the files that the module has made on the host."""

import os
import re
import tempfile
from pathlib import Path
from typing import Any, Dict, Optional

from ansible.errors import AnsibleActionFail

from ..module_utils._settings.groups import AgentExportSettings
from . import ovs_stale

_INSIDE = re.compile(r"[\w+-][\w.+-]*(?:/[\w+-][\w.+-]*)*")


def _write(path: Path, content: bytes) -> None:
    """Hosts with the same source write the same files at the same time."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".") as scratch:
        new = Path(scratch, path.name)
        new.write_bytes(content)
        new.chmod(0o644)  # An image takes this mode, and its agent does not run as root.
        new.replace(path)


class ActionModule(ovs_stale.ActionModule):
    def run(self, tmp: None = None, task_vars: Optional[Dict[str, Any]] = None) -> Dict[str, Any]:
        result = super().run(tmp, task_vars)
        if result.get("failed"):
            return result
        folder = os.path.abspath(
            os.path.expanduser(self._task.args.get("export_dir") or AgentExportSettings().export_dir)
        )
        if not all(map(_INSIDE.fullmatch, result["files"])):
            raise AnsibleActionFail("The host named a file outside export_dir, so nothing was written.")
        files = {Path(folder, name): text.encode("latin-1") for name, text in result["files"].items()}
        try:
            new = {path: text for path, text in files.items() if not path.exists() or path.read_bytes() != text}
            for path in () if self._task.check_mode else new:
                _write(path, new[path])
        except OSError as error:
            raise AnsibleActionFail(f"The export cannot be written: {error}. Set neutron_ovs_export_dir.") from error
        return {**result, "changed": bool(new), "files": sorted(map(str, files))}
