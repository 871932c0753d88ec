"""Real Neutron, Open vSwitch and libvirt in Docker, for the demo, the tests and the benchmarks."""
