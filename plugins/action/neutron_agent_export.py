"""Writes on the controller the files that the module has made on the host."""

import os
import re
from pathlib import Path
from typing import Any, Dict, Optional

from ansible.errors import AnsibleActionFail

from ..module_utils._settings.groups import AgentExportSettings
from ..plugin_utils._report.files import replace
from . import ovs_stale

_INSIDE = re.compile(r"[\w+-][\w.+-]*(?:/[\w+-][\w.+-]*)*")


class ActionModule(ovs_stale.ActionModule):
    def run(self, tmp: None = None, task_vars: Optional[Dict[str, Any]] = None) -> Dict[str, Any]:
        result = super().run(tmp, task_vars)
        if result.get("failed"):
            return result
        given = self._task.args.get("export_dir") or AgentExportSettings().export_dir
        folder = os.path.abspath(os.path.expanduser(given))
        if not all(map(_INSIDE.fullmatch, result["files"])):
            raise AnsibleActionFail("The host named a file outside export_dir, so nothing was written.")
        files = {Path(folder, name): text.encode("latin-1") for name, text in result["files"].items()}
        try:
            new = {path: text for path, text in files.items() if not path.exists() or path.read_bytes() != text}
            for path in () if self._task.check_mode else new:
                replace(path, new[path], 0o644)  # An image takes this mode, and its agent does not run as root.
        except OSError as error:
            raise AnsibleActionFail(f"The export cannot be written: {error}. Set neutron_ovs_export_dir.") from error
        return {**result, "changed": bool(new), "files": sorted(map(str, files))}
