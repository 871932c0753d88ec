"""Asks Neutron as the roles do, without Ansible's start-up."""

import json
import os
import time
from unittest import mock

from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._base.json_form import to_json
from ansible_collections.fleetops.neutron_ovs.plugins.plugin_utils._neutron_api.answers import ask
from ansible_collections.fleetops.neutron_ovs.plugins.plugin_utils._neutron_api.questions import question_of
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
