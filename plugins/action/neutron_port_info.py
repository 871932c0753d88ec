"""Runs on the controller, so that credentials never reach a host."""

from ansible import constants

from ..module_utils._base.errors import BadSetting
from ..module_utils._base.json_form import Json, from_json
from ..module_utils._results.route import Route
from ..plugin_utils._neutron_api.exchange import Exchange
from ..plugin_utils._neutron_api.questions import question_of
from ..plugin_utils._run.action import ControllerAction
from ..plugin_utils._run.groups import PortQuerySettings

MANY_HOSTS = 50  # For more, listing the whole cloud once takes fewer requests than asking for each batch's part.


class ActionModule(ControllerAction):
    OPTIONS = PortQuerySettings.spec()

    def answer(self, options: Json, variables: Json) -> Json:
        given = {name: value for name, value in options.items() if value is not None}
        query = PortQuerySettings({**given, "host_names": [name for name in options["host_names"] if name]})
        exchange = Exchange(constants.DEFAULT_LOCAL_TMP, query)
        if query.ticket:
            answers, at = exchange.take(query.ticket, len(variables.get("ansible_play_hosts_all", ())) > MANY_HOSTS)
            return {"answers": answers, "answered_at": at}
        if not query.look or not {"subjects", "observed_at"} <= query.look.keys():
            raise BadSetting("look is not what ovs_stale_info returns for a host with Open vSwitch.")
        suspected = None if query.compare == "as_it_stands" else query.suspects
        question = question_of(query.look, query.host_names, query.compare != "never", suspected, query.not_before)
        return {"ticket": exchange.put(question.along(from_json(Route, query.route)) if query.route else question)}
