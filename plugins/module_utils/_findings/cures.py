"""What cures a finding, as data. The command and the controller each word it with the settings of their own run."""

import shlex
from typing import Mapping, NamedTuple, Sequence

from .._base.json_form import JsonForm

CLEANUP, RESTART, OVS, ON_HOST, CLOUD = "cleanup", "restart_agent", "ovs_command", "host_command", "cloud_command"
PLAYBOOKS = {CLEANUP: "cleanup", RESTART: "resync"}  # They are the command's jobs too.


@JsonForm(optional=["settings", "commands", "prefix"])
class Cure(NamedTuple):
    """An action and its arguments. In a reason's cure, a word may have a {name} that `filled` replaces."""

    action: str
    settings: Mapping[str, str] = {}  # Of a clean-up or a resync.
    commands: Sequence[Sequence[str]] = ()  # The words of each command, to be run in turn.
    prefix: Sequence[str] = ()  # What reaches the host's Open vSwitch tools, if they are in a container.

    def filled(self, **values: object) -> "Cure":
        return self._replace(
            settings={name: value.format(**values) for name, value in self.settings.items()},
            commands=[[word.format(**values) for word in words] for words in self.commands],
        )

    @property
    def runs_on_the_host(self) -> bool:
        return self.action in (OVS, ON_HOST)

    def for_ansible(self, host: str) -> str:
        """A restart or a clean-up as a command of Ansible's, with no inventory and none of a run's settings."""
        options = (f" -e neutron_ovs_{name}={shlex.quote(value)}" for name, value in self.settings.items())
        return f"ansible-playbook fleetops.neutron_ovs.{PLAYBOOKS[self.action]} --limit {host}{''.join(options)}"

    @property
    def text(self) -> str:
        """As the modules return it. HOST stands for the host's name in the inventory."""
        lines = (" ".join(map(shlex.quote, [*self.prefix, *words])) for words in self.commands)
        return " && ".join(lines) or self.for_ansible("HOST")


def ovs(command: str) -> Cure:
    return Cure(OVS, commands=[command.split()])


def on_host(command: str) -> Cure:
    return Cure(ON_HOST, commands=[command.split()])


def cloud(*commands: str) -> Cure:
    return Cure(CLOUD, commands=[command.split() for command in commands])


RESTART_AGENT = Cure(RESTART)
# Only a run that asks Neutron finds these again.
RESYNC_WITH_NEUTRON = Cure(RESTART, {"api": "always"})
RESTART_ANYWAY = Cure(RESTART, {"restart": "always"})  # For what is no alarm of the host's audit.
CLEAN_UP = Cure(CLEANUP, {"only": "{id}"})
CLEAN_UP_KIND = Cure(CLEANUP, {"only": "{id}", "kinds": "{kind}"})
CLEAN_UP_ASKING_NEUTRON = Cure(CLEANUP, {"only": "{id}", "api": "always"})
REWIRE = Cure(CLEANUP, {"only": "{id}", "rewire": "true"})
DELETE_PORT = ovs("ovs-vsctl -- del-port {name}")
HARD_REBOOT = cloud("openstack server reboot --hard {instance}")
