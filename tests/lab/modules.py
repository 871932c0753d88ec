"""Runs a module in this process, with its real argument handling."""

import contextlib
import importlib
import io
import json

from ansible.module_utils.common import warnings
from ansible.module_utils.testing import patch_module_args

COLLECTION = "ansible_collections.fleetops.neutron_ovs"


def run_module(name, fails=False, check=False, **arguments):
    module = importlib.import_module(f"{COLLECTION}.plugins.modules.{name}")
    output = io.StringIO()
    arguments = {
        **json.loads(json.dumps(arguments, default=str)),
        "_ansible_check_mode": check,
        "_ansible_no_log": True,
    }
    warnings._global_warnings.clear()  # A real module has a process of its own.
    with patch_module_args(arguments), contextlib.redirect_stdout(output), contextlib.suppress(SystemExit):
        module.main()
    result = json.loads(output.getvalue())
    assert bool(result.get("failed")) == fails, result
    return result
