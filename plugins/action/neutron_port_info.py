"""Runs on the controller, so that credentials never reach a host."""

from typing import Any, Dict, Optional

from ansible.errors import AnsibleActionFail
from ansible.plugins.action import ActionBase

from ..plugin_utils._neutron_api import ask

OPTIONS = {
    "look": {"type": "dict", "required": True},
    "host_names": {"type": "list", "elements": "str", "required": True},
    "cloud": {"type": "str"},
    "admin_role": {"type": "str", "default": "admin"},
    "timeout": {"type": "int", "default": 30},
}


class ActionModule(ActionBase):
    _requires_connection = False

    def run(self, tmp: None = None, task_vars: Optional[Dict[str, Any]] = None) -> Dict[str, Any]:
        result = super().run(tmp, task_vars)
        options = self.validate_argument_spec(OPTIONS)[1]
        if not {"subjects", "observed_at"} <= options["look"].keys():
            raise AnsibleActionFail("look is not what ovs_stale_info returns for a host with Open vSwitch.")
        return {**result, "changed": False, "answers": ask(options)}
