"""What the modules share: their common options, and the one place where errors become a failed task."""

import gc
from typing import Any, Callable, Dict, Optional

from ansible.module_utils.basic import AnsibleModule

from .._core.errors import Failure
from .._host.files import DEFAULT_STATE_DIR

Result = Dict[str, Any]

HOST_OPTIONS: Dict[str, Any] = {
    "state_dir": {"type": "path", "default": DEFAULT_STATE_DIR},
    "timeout": {"type": "int", "default": 30},
}
SWITCH_OPTIONS: Dict[str, Any] = {
    "ovs_command_prefix": {"type": "list", "elements": "str", "default": []},
    "ovs_run_dir": {"type": "path"},
}
BRIDGE_OPTION: Dict[str, Any] = {"bridge": {"type": "str", "default": "br-int"}}
REPORT_OPTIONS: Dict[str, Any] = {
    "only": {"type": "list", "elements": "str", "default": []},
    "spare": {"type": "list", "elements": "str", "default": []},
    "max_findings": {"type": "int", "default": 150},
}
SURVEY_OPTIONS: Dict[str, Any] = {
    **HOST_OPTIONS,
    **SWITCH_OPTIONS,
    **BRIDGE_OPTION,
    **REPORT_OPTIONS,
    "settle_seconds": {"type": "float", "default": 5},
    "min_row_age": {"type": "int", "default": 3600},
    "libvirt_uri": {"type": "str", "default": "qemu:///system"},
    "libvirt_command_prefix": {"type": "list", "elements": "str", "default": []},
    "neutron": {"type": "dict"},
}
AGENT_PLACE_OPTIONS: Dict[str, Any] = {
    "site_packages": {"type": "path"},
    "service": {"type": "str"},
    "container": {"type": "str"},
}
AGENT_OPTIONS = {**HOST_OPTIONS, **AGENT_PLACE_OPTIONS}

_MINIMUM = {
    "settle_seconds": 0,
    "min_row_age": 0,
    "max_ports": 0,
    "max_findings": 0,
    "timeout": 1,
    "sync_timeout": 1,
    "install_timeout": 1,
    "keep_runs": 1,
    "max_bytes": 1,
}


def _check(options: Dict[str, Any]) -> None:
    for name, minimum in _MINIMUM.items():
        if name in options and (options[name] is None or options[name] < minimum):
            raise Failure(f"{name} is {options[name]}, but must be at least {minimum}.")
    for name in ("only", "spare"):
        # YAML reads an unquoted MAC of decimal digits as a number in base 60.
        if any(not value.strip() or value.isdigit() for value in options.get(name) or ()):
            raise Failure(f"{name} has an empty or numeric entry. Give MACs (quoted), port names or ids.")


def _split_prefixes(options: Dict[str, Any]) -> None:
    """A prefix that was given as one string arrives as a list of one."""
    for name in ("ovs_command_prefix", "libvirt_command_prefix"):
        if len(options.get(name) or ()) == 1:
            options[name] = options[name][0].split()


def run(module: AnsibleModule, work: Callable[[AnsibleModule], Result]) -> None:
    failure: Optional[Failure] = None
    gc.disable()  # A large dump is a million small objects with no cycles, and collecting rescans them all.
    try:
        _check(module.params)
        _split_prefixes(module.params)
        result = work(module)
    except Failure as error:
        failure = error
    except OSError as error:
        failure = Failure(f"{error}. Check the path, the free space, and that the task has become.")
    finally:
        gc.enable()
    if failure:
        module.fail_json(msg=str(failure), **failure.result)
    module.exit_json(**{"changed": False, **result})
