"""A host shaped like TripleO's: Open vSwitch on the host, and the agent in a podman container that a unit starts."""

import contextlib

from . import images
from .computes import compute
from .kolla import AGENT_COMMAND, manifest
from .shell import wait_for

AGENT = "neutron_ovs_agent"
STAGED = "/var/lib/config-data/puppet-generated/neutron"
UNIT = f"""
[Service]
Type=forking
PIDFile=/run/{AGENT}.pid
Restart=always
KillMode=none
SuccessExitStatus=137 142 143
ExecStart=/usr/bin/podman start {AGENT}
ExecStop=/usr/bin/podman stop -t 42 {AGENT}
ExecStopPost=/usr/bin/podman stop -t 42 {AGENT}
"""
# Inside a container, podman has no cgroups, keyring or pivot_root, and cannot raise limits.
ENGINE = """
[containers]
cgroups = "disabled"
default_ulimits = []
keyring = false
[engine]
cgroup_manager = "cgroupfs"
runtime = "crun"
no_pivot_root = true
"""


@contextlib.contextmanager
def tripleo_host():
    options = {"image": images.build("extras"), "role": "switch"}
    with compute("novs-tripleo", 14, "openvswitch", "--volume=/var/lib/containers", **options) as host:
        wait_for("the host to boot", lambda: host.succeeds("systemctl is-system-running"))
        host.write("/etc/containers/containers.conf", ENGINE)
        host.write(f"/etc/systemd/system/tripleo_{AGENT}.service", UNIT)
        everything = {"source": "/var/lib/kolla/config_files/src/*", "dest": "/", "merge": True}
        host.write(f"/var/lib/kolla/config_files/{AGENT}.json", manifest(AGENT_COMMAND, everything))
        # The host's own files stand for the image, and the host then has no Neutron.
        host.sh(f"""
            lab-bridges 14; LAB_RELEASE=14 lab-agent-config
            mkdir -p {STAGED}/etc /run/image; cp -a /etc/neutron {STAGED}/etc; chmod -R a+rX {STAGED}
            mount --bind -o ro / /run/image; mount --make-private /run/image
            mount -t tmpfs tmpfs /openstack; mount -t tmpfs tmpfs /etc/neutron
            podman create --name {AGENT} --conmon-pidfile /run/{AGENT}.pid --user neutron --privileged \\
                --network host --uts host --env KOLLA_CONFIG_STRATEGY=COPY_ALWAYS \\
                --volume /run/openvswitch:/run/openvswitch --volume {STAGED}:/var/lib/kolla/config_files/src:ro \\
                --volume /var/lib/kolla/config_files/{AGENT}.json:/var/lib/kolla/config_files/config.json:ro \\
                --rootfs /run/image:O /usr/local/sbin/lab-kolla-start
            systemctl start tripleo_{AGENT}""")
        host.wait_for_sync()
        yield host
