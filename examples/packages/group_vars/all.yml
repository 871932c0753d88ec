---
# Reports and journals carry this name, and one fleet's audit cannot approve another's clean-up.
neutron_ovs_fleet: west
# patch_agent then has systemd put the fixes back after each upgrade of the package.
neutron_ovs_keep_fixed: true
