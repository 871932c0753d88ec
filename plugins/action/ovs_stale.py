"""If a host's Python is too old for a module, finds another or says what to install.

meta/runtime.yml sends every module that works on a host through this action. A host with a good Python pays nothing,
since the search starts only after a module has failed to answer.
"""

from pathlib import Path
from typing import Any, Dict, Mapping, Optional

from ansible import constants
from ansible.plugins.action.normal import ActionModule as NormalAction
from ansible.release import __version__

from ..plugin_utils._run import python as _python

CORE = tuple(int(part) for part in __version__.split(".")[:2])
DISCOVERED = "discovered_interpreter_python"

Variables = Dict[str, Any]


class ActionModule(NormalAction):
    def _pythons(self, command: str) -> Dict[str, _python.Version]:
        return _python.found_in(self._low_level_execute_command(command)["stdout"])

    def _interpreter(self, result: Variables, variables: Variables) -> str:
        given = constants.config.get_config_value("INTERPRETER_PYTHON", variables=variables)
        configured = self._templar.template(given)
        facts = {**variables.get("ansible_facts", {}), **result.get("ansible_facts", {})}
        return str(facts.get(DISCOVERED, "python3") if not configured or configured.startswith("auto") else configured)

    def run(self, tmp: None = None, task_vars: Optional[Variables] = None) -> Variables:
        variables, delegate = task_vars or {}, self._task.delegate_to
        answers = self._task.args.get("neutron")
        if isinstance(answers, Mapping) and "intent_file" in answers:  # See plugin_utils/_neutron_api/exchange.py.
            self._task.args["intent"] = Path(answers["intent_file"]).read_text(encoding="utf-8")
        result: Variables = super().run(tmp, variables)
        # Ansible's own complaint about the version is valid JSON, unlike a syntax error.
        if not result.get("failed") or not ("module_stderr" in result or "Python" in str(result.get("msg"))):
            return result
        of_host = variables["ansible_delegated_vars"][delegate] if delegate else variables
        present = self._pythons(_python.probe(self._interpreter(result, of_host)))
        if _python.usable(present, CORE):
            return result  # The module did start and may have made changes, so it must not run twice.
        found = {**present, **self._pythons(_python.search())}
        python = _python.usable(found, CORE)
        if python is None:
            return {"failed": True, "changed": False, "msg": _python.advice(found, CORE)}
        of_host = {**of_host, "ansible_python_interpreter": python}
        result = super().run(tmp, {**variables, "ansible_delegated_vars": {delegate: of_host}} if delegate else of_host)
        # Later tasks then start with it, unless the inventory names an interpreter.
        return result if delegate else {**result, "ansible_facts": {DISCOVERED: python}}
