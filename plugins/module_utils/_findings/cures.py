"""Commands that cure findings. HOST stands for the host's name in the inventory; the controller fills it in."""

AD_HOC = "ansible HOST"
CLEANUP_PLAYBOOK = "ansible-playbook fleetops.neutron_ovs.cleanup --limit HOST"

RESTART_AGENT = f"{AD_HOC} -b -m fleetops.neutron_ovs.neutron_agent_restart"
CLEAN_UP = CLEANUP_PLAYBOOK + " -e neutron_ovs_only={id}"
CLEAN_UP_KIND = CLEAN_UP + " -e neutron_ovs_kinds={kind}"
CLEAN_UP_ON_NEUTRONS_WORD = CLEAN_UP + " -e neutron_ovs_api=always"
REWIRE = CLEAN_UP + " -e neutron_ovs_rewire=true"
DELETE_PORT = "ovs-vsctl -- del-port {name}"
HARD_REBOOT = "openstack server reboot --hard {instance}"
