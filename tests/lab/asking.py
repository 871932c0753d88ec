"""Asks Neutron as the roles do, without Ansible's start-up."""

import json
import os
import time
from unittest import mock

from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._base.json_form import from_json, to_json
from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._model.directory import merged, read_port
from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._results.why import HostAnswer
from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._why.explanation import explain
from ansible_collections.fleetops.neutron_ovs.plugins.plugin_utils._neutron_api.answers import ask
from ansible_collections.fleetops.neutron_ovs.plugins.plugin_utils._neutron_api.questions import question_of
from ansible_collections.fleetops.neutron_ovs.plugins.plugin_utils._neutron_api.routes import look_up
from ansible_collections.fleetops.neutron_ovs.plugins.plugin_utils._run.groups import CredentialSettings


def answer_about(look, host_names, compares=False, suspected=None, **credentials):
    return ask(CredentialSettings(credentials), [question_of(look, host_names, compares, suspected)])[0]


def reply_about(look, host_names, **credentials):
    return to_json(answer_about(look, host_names, **credentials).reply)


def as_options(answer):
    """Of a module."""
    return {"neutron": to_json(answer.reply), "intent": json.dumps(to_json(answer.intent))}


def options_from(neutron, host, look, suspected=None):
    with mock.patch.object(os, "environ", neutron.credentials):
        return as_options(answer_about(look, [host.neutron_name], True, suspected))


def audit_with(neutron, host, settle_seconds=1):
    """As the role stale_audit does it."""
    result = host.audit(settle_seconds=settle_seconds, **options_from(neutron, host, host.audit(), []))
    suspects = result["to_compare"]["suspects"]
    if suspects:
        time.sleep(6 * settle_seconds)
        result = host.audit(settle_seconds=settle_seconds, **options_from(neutron, host, result, suspects))
    return result


def why_with(neutron, hosts, vm, peer=""):
    """As the role vm_path does it."""
    names, credentials = list(filter(None, [vm, peer])), CredentialSettings({})
    looks = {host: host.module("ovs_vm_info", names=names) for host in hosts}
    found = [read_port(port) for look in looks.values() for port in look["ports"]]
    with mock.patch.object(os, "environ", neutron.credentials):
        ports, route = look_up(credentials, names, found, vm, peer)
        questions = [question_of(look, [host.neutron_name], True, None).along(route) for host, look in looks.items()]
        replies = dict(zip(hosts, ask(credentials, questions), strict=True))
    known = {"known_vms": [port._asdict() for port in merged([*found, *ports])], "route": to_json(route), "peer": peer}
    answers = {host.name: host.why(vm, **known, **as_options(reply))["answer"] for host, reply in replies.items()}
    return explain(vm, peer, {name: from_json(HostAnswer, each) for name, each in answers.items()}, route=route)
