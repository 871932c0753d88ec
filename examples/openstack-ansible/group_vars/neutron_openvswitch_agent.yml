---
# The agent's venv and unit are found without any setting.
neutron_ovs_fleet: west
# patch_agent then has systemd put the fixes back when an upgrade makes a new venv.
neutron_ovs_keep_fixed: true
