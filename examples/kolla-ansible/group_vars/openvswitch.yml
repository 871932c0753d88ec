---
# The containers of the agent, Open vSwitch and libvirt are found without any setting.
neutron_ovs_fleet: west
# export_fix writes the Dockerfile of a fixed image here, on the controller.
neutron_ovs_export_dir: fixed-images
