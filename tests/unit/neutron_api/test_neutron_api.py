"""Answers that the lab's real Neutron cannot be made to give. None of them may read as "the port is gone"."""

import json
import os
from urllib.parse import parse_qs, urlsplit

import pytest

from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._findings.look import CANNOT_TELL, NO, YES
from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._model.snapshot import Row
from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._witnesses.neutron import Answers
from ansible_collections.fleetops.neutron_ovs.plugins.plugin_utils._neutron_api.routes import look_up
from ansible_collections.fleetops.neutron_ovs.plugins.plugin_utils._run.groups import CredentialSettings
from lab.asking import reply_about
from lab.large_cloud import requests_of_an_audit
from lab.stand_ins import neutron, neutron_port, serving

IDS = [f"port-{number:03d}" for number in range(250)]


def port(identity):
    return {
        "id": identity,
        "mac_address": "m",
        "device_id": "d",
        "device_owner": "",
        "tenant_id": "t",
        "binding:host_id": "other",
    }


def paged(query):
    if "binding:host_id" in query:
        return 200, {"ports": []}
    ids = [identity for identity in query["id"] if identity > query.get("marker", [""])[0]]
    links = [{"rel": "next", "href": f"{query['url']}?marker={identity}"} for identity in ids[59:-1][:1]]
    return 200, {"ports": list(map(port, ids[:60])), "ports_links": links}


@pytest.fixture
def asking(monkeypatch):
    def with_answers(ports, agents=({"id": "a", "host": "here"},)):
        def answer(path, _body):
            if path == "/":
                links = [{"rel": "self", "href": f"{url}/v2.0/"}]
                return 200, {"versions": [{"id": "v2.0", "status": "CURRENT", "links": links}]}
            kind, query = urlsplit(path).path.rpartition("/")[2], parse_qs(urlsplit(path).query)
            query["url"] = f"{url}/v2.0/ports"
            return ports(query) if kind == "ports" else (200, {"agents": list(agents), "extensions": []})

        with serving(answer) as url:
            environment = {"OS_AUTH_TYPE": "none", "OS_ENDPOINT": url, "no_proxy": "*"}
            monkeypatch.setattr(os, "environ", environment)
            look = {"observed_at": 100.0, "subjects": {"port_ids": IDS, "macs": []}}
            return reply_about(look, ["here"], timeout=5)

    return with_answers


def test_ports_are_asked_in_batches_and_every_page_is_read(asking):
    batches = []

    answers = asking(lambda query: batches.append(len(query["id"])) or paged(query))

    assert [each["id"] for each in answers["ports"]] == IDS
    assert batches == [100, 100, 100, 100, 50, 100, 100, 50]  # The last three ask for bindings on this host.
    assert not Answers(answers, now=400).gaps
    assert "old" in Answers(answers, now=410).gaps[0]


@pytest.mark.parametrize("status", [429, 502, 503])
def test_a_server_that_restarts_is_asked_again(asking, status):
    refusals = [(status, {})]

    answers = asking(lambda query: refusals.pop() if refusals else paged(query))

    assert (answers["error"], len(answers["ports"])) == ("", len(IDS))


@pytest.mark.parametrize(
    ("ports", "error"),
    [
        (lambda query: (403, {}), "HTTP 403"),
        (lambda query: (404, {}), "HTTP 404"),
        (lambda query: (200, {"unexpected": []}), "KeyError"),
        (lambda query: (200, {"ports": [{"id": IDS[0], "mac_address": "m"}]}), "where ports are bound"),
        (lambda query: (500, {}) if IDS[-1] in query["id"] else paged(query), "HTTP 500"),
    ],
)
def test_a_bad_answer_is_no_witness(asking, ports, error):
    answers = asking(ports)

    assert error in answers["error"]
    assert not answers["asked_port_ids"]


def test_a_cloud_that_shows_no_agent_on_this_host_is_no_witness(asking):
    assert "no agent on here" in asking(lambda query: (200, {"ports": []}), agents=[])["error"]


def test_a_port_with_no_active_binding_is_held_and_the_other_answers_stand(asking):
    ports = {
        IDS[0]: neutron_port(IDS[0], "m0", None),
        IDS[1]: neutron_port(IDS[1], "m1", "other"),
        IDS[2]: neutron_port(IDS[2], "m2", None),
    }

    def answer(query):
        wanted = {IDS[2]} if "binding:host_id" in query else ports  # Its inactive binding is on this host.
        return 200, {"ports": [ports[identity] for identity in query["id"] if identity in wanted]}

    answers = asking(answer)
    rows = (Row("uuid", "tap", "", None, {"iface-id": identity}) for identity in IDS[:4])

    assert [Answers(answers, now=110).expects(row)[0] for row in rows] == [CANNOT_TELL, NO, YES, NO]
    assert {port["device_owner"] for port in answers["ports"]} == {"compute:nova"}


@pytest.fixture
def no_credentials(monkeypatch):
    monkeypatch.setattr(os, "environ", {"no_proxy": "*"})


@pytest.mark.parametrize("form", [dict, json.dumps])
def test_a_cloud_may_be_a_mapping_and_a_floating_ip_names_the_port_behind_it(no_credentials, form):
    ports = [neutron_port("vm", "m1", "hv1"), neutron_port("own", "m2", "", "203.0.113.9", "network:floatingip")]
    with neutron(
        ports,
        [{"id": "f", "floating_ip_address": "203.0.113.9", "port_id": "vm", "fixed_ip_address": "192.0.2.1"}],
        "s3cr3t",
    ) as cloud:
        [port] = look_up(CredentialSettings({"cloud": form(cloud)}), ["203.0.113.9"]).ports

    assert (port.port_id, port.labels, port.bound_to) == ("vm", ["203.0.113.9"], "hv1")


def test_a_keystone_that_throttles_is_asked_again(no_credentials):
    with neutron([neutron_port("vm", "m1", "hv1")], password="s3cr3t", refusals=[429]) as cloud:
        assert len(look_up(CredentialSettings({"cloud": cloud}), ["192.0.2.1"]).ports) == 1


def test_a_port_that_is_deleted_between_two_pages_costs_no_other(asking):
    def answer(query):
        return (404, {}) if query.get("marker") == [IDS[59]] else paged(query)

    assert [each["id"] for each in asking(answer)["ports"]] == IDS


def test_hosts_share_their_requests_and_later_batches_share_the_listing(monkeypatch):
    monkeypatch.setattr("lab.large_cloud.BATCH", 10)

    requests, fetched_again = requests_of_an_audit(30)

    assert (requests, fetched_again) == (12, 0)
