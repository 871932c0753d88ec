"""Answers the questions of many hosts with few requests."""

import contextlib
import time
from collections import defaultdict
from typing import Callable, Dict, Iterator, List, NamedTuple, Optional, Sequence, Set

from ...module_utils._base.json_form import Json
from ...module_utils._model.catalog import AGENTS, PORTS, Catalog
from ...module_utils._model.intent import Intent
from ...module_utils._model.listing import Listing, read_port
from ...module_utils._model.neutron import NeutronPort, NeutronReply
from .._run.fleet import short_name
from .._run.groups import CredentialSettings
from . import listings
from .client import NeutronApi, NeutronUnavailable, connected
from .listings import Resources
from .questions import Question
from .services import HOST, ServiceListing

_HOSTS_IN_ONE_URL = 20
_NO_ANSWER = "Neutron's API gave no usable answer"

WholeCloud = Callable[[NeutronApi], Resources]


class Answer(NamedTuple):
    reply: NeutronReply
    intent: Optional[Intent] = None


def _is_one_of(host: Optional[str], names: Sequence[str]) -> bool:
    return short_name(host or "") in map(short_name, names)


def _is_bound_there(port: Json, question: Question) -> bool:
    return _is_one_of(port.get("binding:host_id"), question.host_names)


def _require_bindings(ports: Sequence[Json]) -> None:
    """Neutron leaves out a binding that is hidden by its policy, or is not active. Only a VM's can be inactive."""
    are_of_vms = all((port.get("device_owner") or "").startswith("compute:") for port in ports)
    if all(port.get("binding:host_id") is None for port in ports) and not are_of_vms:
        raise NeutronUnavailable("the credentials may not see where ports are bound")


def _as_model(given: Json, is_bound_here: bool, is_expected: bool) -> NeutronPort:
    port = read_port(given)
    return NeutronPort(
        id=port.id,
        mac=port.mac,
        expected_here=is_expected,
        instance_id=port.device_id,
        project_id=port.project_id,
        host=port.host,
        admin_state_up=given.get("admin_state_up"),
        vif_type=given.get("binding:vif_type") or "",
        device_owner=port.owner,
        status=port.status,
        is_migrating=is_expected and not is_bound_here and not port.is_trusted,  # A router's may have several hosts.
    )


def _failed(question: Question, error: NeutronUnavailable) -> Answer:
    intent = None if question.networks is None else Intent("", error=_NO_ANSWER)
    return Answer(NeutronReply(question.observed_at, [], [], error=str(error)), intent)


class _Round:
    """All requests for some questions."""

    def __init__(self, api: NeutronApi, questions: Sequence[Question], whole_cloud: Optional[WholeCloud]) -> None:
        self._api, self._questions = api, questions
        self._error = ""
        self._catalog = catalog = listings.on_demand(api)
        compared = [each for each in questions if each.networks is not None]
        self._is_older = False
        if compared and whole_cloud:
            with self._listing_rules():
                self._catalog = catalog = Catalog(whole_cloud(api))
                self._is_older = True
        self._listing, self._services = Listing(catalog), ServiceListing(api, catalog)
        agents = catalog.having(AGENTS, "host", (name for each in questions for name in each.host_names))
        # One request for a host is cheaper than one for each hundred of its ports.
        catalog.having(PORTS, HOST, (name for each in questions if each.is_whole_host for name in each.host_names))
        live = catalog.having(PORTS, "id", (identity for each in questions for identity in each.live_ids))
        self._ports = {port["id"]: port for port in live}
        if compared and not self._error:
            with self._listing_rules():  # What all of these hosts need, in one request of each sort.
                ports = [identity for each in compared for identity in each.live_ids]
                self._listing.intent("", ports, [network for each in compared for network in each.networks or ()])
        self._alive: Dict[str, bool] = defaultdict(bool)
        for agent in agents:
            self._alive[agent["host"]] |= bool(agent.get("alive"))
        self._read_at = time.time()
        self._by_mac: Dict[str, List[Json]] = defaultdict(list)
        self._refresh()
        self._second_bindings = self._may_have_second_bindings()

    @contextlib.contextmanager
    def _listing_rules(self) -> Iterator[None]:
        """If that fails, the answers about ports still stand."""
        try:
            yield
        except NeutronUnavailable as error:
            self._error = f"Neutron did not list its ports and rules ({error})"

    def _refresh(self) -> None:
        """The listing may be older than the hosts' looks. That does only for a live port which it has on its host."""
        ports, ids = self._ports, {each for question in self._questions for each in question.port_ids}
        for question in self._questions if self._is_older else ():
            ids.update(each for each in question.live_ids if not _is_bound_there(ports.get(each, {}), question))
        fresh = self._api.having(PORTS, "id", sorted(ids))
        macs = {mac for each in self._questions for mac in each.macs}
        for question in self._questions:  # A finding that has a row is known by its port's id.
            macs -= {port["mac_address"] for port in fresh if port["id"] in question.port_ids}
        fresh += self._api.having(PORTS, "mac_address", sorted(macs))
        for identity in ids:
            ports.pop(identity, None)
        for port in {port["id"]: port for port in fresh}.values():
            ports[port["id"]] = port
            self._by_mac[port["mac_address"].lower()].append(port)

    def _ports_of(self, question: Question) -> List[Json]:
        by_id = (self._ports.get(each) for each in sorted({*question.port_ids, *question.live_ids}))
        by_mac = (port for mac in question.macs for port in self._by_mac.get(mac, ()))
        return list({port["id"]: port for port in (*by_mac, *filter(None, by_id))}.values())

    def _is_expected(self, port: Json, question: Question) -> bool:
        target = (port.get("binding:profile") or {}).get("migrating_to")
        return _is_bound_there(port, question) or _is_one_of(target, question.host_names)

    def _in_doubt(self, question: Question) -> Set[str]:
        named, ports = {*question.port_ids, *question.live_ids}, self._ports_of(question)
        unexpected = (port for port in ports if not self._is_expected(port, question))
        return {port["id"] for port in unexpected if port["id"] in named or port.get("binding:host_id") is None}

    def _bound_on(self, hosts: Sequence[str], port_ids: Set[str]) -> Set[str]:
        """Unlike the field of that name, this filter also fits the inactive binding of a migration's target."""
        return {port["id"] for port in self._api.having(PORTS, "id", sorted(port_ids), **{"binding:host_id": hosts})}

    def _may_have_second_bindings(self) -> Set[str]:
        """Asked for many hosts at once, since hardly any port has one."""
        doubtful = [(each, self._in_doubt(each)) for each in self._questions]
        doubtful = [each for each in doubtful if each[1]]
        if len(doubtful) == 1:
            return doubtful[0][1]
        found: Set[str] = set()
        for some in (
            doubtful[start : start + _HOSTS_IN_ONE_URL] for start in range(0, len(doubtful), _HOSTS_IN_ONE_URL)
        ):
            hosts = [name for question, _ids in some for name in question.host_names]
            found |= self._bound_on(hosts, {each for _question, ids in some for each in ids})
        return found

    def _name_of(self, names: Sequence[str]) -> str:
        """The first name that a live agent has, or else any. Only an administrator of the right cloud is shown one."""
        known = [name for name in names if name in self._alive]
        if known:
            return max(known, key=self._alive.__getitem__)
        advice = "Check the cloud, the role and neutron_ovs_neutron_host"
        if self._api.is_system_scoped:
            advice = "A Neutron that enforces scopes shows agents only to credentials that are scoped to a project"
        raise NeutronUnavailable(f"it shows no agent on {' or '.join(names)}. {advice}")

    def _reply(self, question: Question, host: str) -> NeutronReply:
        ports = self._ports_of(question)
        _require_bindings(ports)
        arriving = self._bound_on(question.host_names, self._in_doubt(question) & self._second_bindings)
        # After a failed migration nobody knows where such a port belongs. Without an answer, its row is held.
        unsettled = {port["id"] for port in ports if port.get("binding:host_id") is None}
        return NeutronReply(
            as_of=question.observed_at + self._read_at - question.put_at,
            ports=[
                _as_model(
                    port, _is_bound_there(port, question), self._is_expected(port, question) or port["id"] in arriving
                )
                for port in ports
            ],
            asked_port_ids=sorted({*question.port_ids, *question.live_ids} - unsettled),
            asked_macs=question.macs,
            host=host,
        )

    def _intent(self, question: Question, host: str) -> Optional[Intent]:
        if question.networks is None or self._error:
            return None if question.networks is None else Intent(host, error=self._error)
        only = None if question.is_whole_host else question.services
        try:
            intent = self._listing.intent(host, question.live_ids, question.networks)._replace(
                suspected=question.suspected
            )
            if only is not None and not only:
                return intent
            routers = self._services.routers(host, only, question.suspected)
            return intent._replace(routers=routers, dhcp_servers=self._services.dhcp_servers(host, only))
        except NeutronUnavailable as error:
            return Intent(host, error=f"Neutron did not list its routers and DHCP servers ({error})")

    def answer(self, question: Question) -> Answer:
        try:
            host = self._name_of(question.host_names)
            return Answer(self._reply(question, host), self._intent(question, host))
        except NeutronUnavailable as error:
            return _failed(question, error)


def ask(
    credentials: CredentialSettings, questions: Sequence[Question], whole_cloud: Optional[WholeCloud] = None
) -> List[Answer]:
    """With `whole_cloud`, hosts are compared with what that gives."""
    real = [each for each in questions if not each.is_empty]
    try:
        answers: List[Answer] = []
        if real:
            with connected(credentials) as api:
                answers = list(map(_Round(api, real, whole_cloud).answer, real))
    except NeutronUnavailable as error:
        answers = [_failed(each, error) for each in real]
    in_turn = iter(answers)
    return [Answer(NeutronReply(each.observed_at, [], [])) if each.is_empty else next(in_turn) for each in questions]
