"""Every setting that only the controller reads. After a change here, run `make generate`."""

import contextlib
import json
import re
import time
from typing import Any, Mapping

from ...module_utils._base.errors import BadSetting
from ...module_utils._base.secrecy import holds_credential, shown
from ...module_utils._settings.groups import (
    LabelSettings,
    MetricsSettings,
    RetentionSettings,
    RiskSettings,
    TimeoutSettings,
)
from ...module_utils._settings.setting import (
    Document,
    Documents,
    Flag,
    Handover,
    Integer,
    Number,
    Setting,
    Settings,
    Text,
    Texts,
)
from .rollout import deadline


class Pattern(Setting[Any]):
    """Ansible reads it itself, as a string or a list."""

    type = "raw"

    def _convert(self, value: Any, spelt: str) -> Any:
        if any(isinstance(each, Mapping) for each in (value if isinstance(value, list) else [value])):
            raise BadSetting(f"{spelt} has a mapping, but takes a pattern of hosts.")
        return value


class Serial(Pattern):
    def _convert(self, value: Any, spelt: str) -> Any:
        if not all(re.fullmatch("[0-9]+%?", str(size)) for size in (value if isinstance(value, list) else [value])):
            raise BadSetting(f"{spelt} is {shown(value)}, but must be a number of hosts or a percentage.")
        return value


class PlaySettings(Settings):
    hosts = Pattern("all", "The hosts to run on. Give it with -e.", protects=True)
    serial = Serial(100, "The most hosts in one batch. Lower it if Neutron's answers expire. Give it with -e.")


class Cloud(Setting[Any]):
    """As the option `cloud` of openstack.cloud: a name, or the arguments of openstack.connect()."""

    type, secret = "raw", True

    def is_secret(self, value: Any) -> bool:
        return isinstance(value, Mapping)

    def _convert(self, value: Any, spelt: str) -> Any:
        if isinstance(value, str) and value.lstrip().startswith("{"):  # What -e NAME=VALUE makes of a mapping.
            with contextlib.suppress(ValueError):
                value = json.loads(value)
        if isinstance(value, Mapping):
            return json.loads(json.dumps(value, default=str)) or ""  # openstacksdk cannot copy Ansible's own types.
        if isinstance(value, (list, tuple)) or re.search(r"[{=\n]|://|: ", str(value)) or holds_credential(str(value)):
            raise BadSetting(f"{spelt} must be a cloud's name in clouds.yaml, or a mapping like one cloud there.")
        return str(value)


class CredentialSettings(TimeoutSettings):
    cloud = Cloud(
        "",
        "A cloud's name in clouds.yaml on the controller, or a mapping like one cloud there. By default from OS_*.",
    )
    admin_role = Text("admin", "The role that sees every project's ports. Without it, Neutron is not relied on.")


class PortQuerySettings(CredentialSettings):
    look = Handover("What M(fleetops.neutron_ovs.ovs_stale_info) returned for this host. It gets a ticket.")
    ticket = Text("", "Gets the answers, in place of O(look).", variable=False)
    host_names = Texts(
        [],
        "Every name that Neutron may have for this host, beside those in O(look). It must know an agent by one.",
        variable=False,
    )
    compare = Text(
        "never",
        "Whether the host is to be compared with Neutron. With V(twice), only O(suspects) can be alarms.",
        choices=["never", "twice", "as_it_stands"],
        variable=False,
    )
    route = Handover("For C(why): what M(fleetops.neutron_ovs.find_vms) returned by this name.")
    suspects = Texts([], "What the host's previous comparison returned by this name.", variable=False)
    not_before = Number(0, "The time on the controller until which the question waits.", variable=False)


class NeutronExportSettings(CredentialSettings):
    directory = Text("", "The folder on the controller for the files.", required=True, variable=False)


class SearchSettings(CredentialSettings):
    names = Texts([], "Instance ids or names, port ids, taps, MACs or IPs.", required=True, variable=False)
    found = Documents([], "What M(fleetops.neutron_ovs.ovs_vm_info) returned on each host.", variable=False)
    vm = Text("", "The one among them to which the path is worked out.", variable=False)
    peer = Text("", "Where that path starts.", variable=False)
    among = Texts([], "The hosts of which those on that path are wanted.", variable=False)
    ask_neutron = Flag(False, "Also look the ids, MACs, fixed IPs and floating IPs up in Neutron.", variable=False)


class ApiSettings(CredentialSettings):
    api = Text(
        "auto",
        "Whether Neutron is asked. auto asks if a cloud or OS_* credentials are set.",
        choices=["auto", "always", "never"],
        protects=True,
    )
    neutron_host = Text("", "Neutron's name for this host, if neither its agent nor Open vSwitch knows it.")


class ApprovedFromSettings(Settings):
    approved_from = Text(
        "", "Remove only what this audit found. A JSON report's path, or artifacts under AWX.", protects=True
    )


class Deadline(Text):
    def _convert(self, value: Any, spelt: str) -> str:
        try:
            deadline(str(value), time.time())
        except ValueError as error:
            raise BadSetting(
                f'{spelt} is {shown(value)}. Write "04:30" in quotes, 2027-01-31T04:30, either with an offset such as '
                "+01:00, or a span such as 90m or 2h."
            ) from error
        return str(value)


class RolloutSettings(Settings):
    max_batch = Integer(10, "The most hosts that restart at one time.", minimum=1, protects=True)
    batch_pause = Integer(30, "Seconds between batches.")
    max_failures = Integer(0, "How many hosts may fail before the rollout stops. A canary never may.", protects=True)
    failure_domain = Text(
        "", "A host's rack or availability zone. A batch never has hosts of two. Set it for each group.", protects=True
    )
    not_after = Deadline(
        "", "No host starts after this time on the controller: 04:30, 2027-01-31T04:30, or 90m from now.", protects=True
    )


class Folder(Text):
    def read(self, value: Any, spelt: str) -> str:
        return "" if value in (None, "") else super().read(value, spelt)


class ReportFolderSettings(Settings):
    dir = Folder(
        "neutron-ovs-report",
        "The folder on the controller for the reports and their history. Empty writes none.",
        variable="report_dir",
    )


class Mail(Document):
    secret = True

    def _convert(self, value: Any, spelt: str) -> Any:
        if not isinstance(value, Mapping) or (value and not value.get("to")):
            raise BadSetting(
                f"{spelt} must be a mapping with to, as in {{to: ops@example.org, host: smtp.example.org}}."
            )
        # The module hides only its password, and quotes its other options in errors.
        if any(holds_credential(str(each)) for key, each in value.items() if key != "password"):
            raise BadSetting(f"{spelt} has a password inside another option. Give it as username and password.")
        return dict(value)


class Address(Text):
    secret = True

    def _convert(self, value: Any, spelt: str) -> str:
        if not re.fullmatch(r"https?://\S+", str(value).strip()):
            raise BadSetting(f"{spelt} must be an address that starts with https:// or http://.")
        return str(value)


class ReportSettings(ReportFolderSettings, RiskSettings, LabelSettings, RetentionSettings, MetricsSettings):
    host = Text("", "A host that gets a copy of the files. Under AWX, it keeps the history.", variable="report_host")
    host_dir = Text("/var/lib/neutron-ovs-report", "The folder on that host.", variable="report_host_dir")
    webhook = Address("", "An address to which the summary is posted as JSON when there is something new.")
    mail = Mail({}, "Options of community.general.mail, such as to and host, for a mail when there is something new.")
    select = Text("", "JMESPath over the report that picks what is shown.")
    fail_when = Text("", "JMESPath over the report that fails the job when it is true.")
