"""When Neutron's word counts, and which ports it expects on a host."""

import os

import pytest

from ansible_collections.fleetops.neutron_ovs.plugins.plugin_utils._neutron_api import ask
from ansible_collections.fleetops.neutron_ovs.plugins.plugin_utils._run.groups import PortQuerySettings
from lab.stand_ins import neutron, neutron_port


@pytest.fixture
def answers_about(monkeypatch):
    monkeypatch.setattr(os, "environ", {"no_proxy": "*"})

    def answers(ports, **options):
        look = {"observed_at": 0.0, "subjects": {"port_ids": [port["id"] for port in ports], "macs": []}}
        with neutron(ports, password="s3cr3t") as cloud:
            return ask(PortQuerySettings({"cloud": cloud, "look": look, "host_names": ["here"], **options}))

    return answers


def test_credentials_without_the_admin_role_are_no_witness(answers_about):
    answers = answers_about([neutron_port("a", "m", "other")], admin_role="cloud_admin")

    assert ("lack the role" in answers["error"], answers["asked_port_ids"]) == (True, [])


def test_a_port_is_expected_if_it_is_bound_here_by_any_form_of_the_name_or_is_migrating_here(answers_about):
    ports = [
        neutron_port("bound", "m1", "HERE.example.org"),
        {**neutron_port("migrating", "m2", "other"), "binding:profile": {"migrating_to": "here"}},
        {**neutron_port("with a second binding", "m3", "other"), "inactive_on": ["here"]},
        neutron_port("elsewhere", "m4", "other"),
    ]

    assert [port["expected_here"] for port in answers_about(ports)["ports"]] == [True, True, True, False]
