"""Who started this run, and on what."""

import socket
from typing import Any, Dict, Mapping

from ...module_utils._state import origin


def of_run(variables: Mapping[str, Any]) -> Dict[str, str]:
    if "awx_job_id" not in variables:
        return {"user": origin.login(), "controller": socket.gethostname(), "tool": origin.PLAYBOOK}
    schedule = variables.get("awx_schedule_name") or variables.get("awx_parent_job_schedule_name")
    user = variables.get("awx_user_name") or (f"the schedule {schedule}" if schedule else "AWX")
    return {"user": str(user), "controller": f"AWX job {variables['awx_job_id']}", "tool": origin.PLAYBOOK}


def inventory_of(variables: Mapping[str, Any]) -> str:
    return str(variables.get("awx_inventory_name") or ", ".join(variables.get("ansible_inventory_sources", ())))
