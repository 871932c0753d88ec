"""Puts the hosts' answers about one VM on one screen."""

import json

from ansible.utils.display import Display

from ..module_utils._base.json_form import Json, from_json, to_json
from ..module_utils._base.text import plain
from ..module_utils._results.route import Route
from ..module_utils._results.why import HostAnswer
from ..module_utils._why import explanation, wording
from ..plugin_utils._report import files, path_page
from ..plugin_utils._report.run_settings import commands_of
from ..plugin_utils._run.action import ControllerAction, show

VERSION = 1


class ActionModule(ControllerAction):
    OPTIONS = {
        "vm": {"type": "str", "required": True},
        "peer": {"type": "str", "default": ""},
        "results": {"type": "dict", "required": True},
        "route": {"type": "dict"},
        "directory": {"type": "path"},
    }

    def answer(self, options: Json, variables: Json) -> Json:
        answered = {host: each["answer"] for host, each in options["results"].items() if each.get("answer")}
        answers = {host: from_json(HostAnswer, answer) for host, answer in answered.items()}
        errors = {host: str(each.get("msg")) for host, each in options["results"].items() if "answer" not in each}
        route = from_json(Route, options["route"]) if options["route"] else None
        explained = explanation.explain(options["vm"], options["peer"], answers, sorted(errors), route)
        commands = commands_of(self, variables)
        # A recording is named after its file, and a cure is for the host that it is from.
        recorded = {name: each.hostname for name, each in answers.items() if "item" in options["results"][name]}
        aims = {name: host for name, host in recorded.items() if host and not host.startswith("localhost")}
        shown: Json = to_json(wording.worded(explained, lambda cure, at: commands.cure(cure, aims.get(at, at))))
        del shown["answer"]
        shown["lines"] += [plain(f"{host}: {error}") for host, error in sorted(errors.items())[:3]]
        shown["lines"] += commands.remarks if shown["cure"] else []
        show(shown["lines"])
        if options["directory"]:
            document = {"version": VERSION, "vm": options["vm"], **shown, "errors": errors}
            try:
                files.write(
                    options["directory"],
                    "why",
                    {
                        "json": json.dumps(document, indent=1) + "\n",
                        "html": path_page.of(options["vm"], explained, shown["cure"]),
                    },
                )
            except OSError as error:
                Display().warning(f"why.json cannot be written: {error}. Set neutron_ovs_report_dir.")
        if explained.verdict in (explanation.UNKNOWN_VM, explanation.AMBIGUOUS):
            return {**shown, "failed": True, "msg": explained.cause}
        return shown
