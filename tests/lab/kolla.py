"""A host shaped like Kolla's: it has a container engine, and neither OVS tools nor libvirt nor Neutron."""

import contextlib
import json
import os

from .host import Host, container
from .images import NODE
from .shell import run, wait_for

NAME = "novs-kolla"
AGENT = "neutron_openvswitch_agent"
OVS_CTL = "/usr/share/openvswitch/scripts/ovs-ctl --system-id=random"
AGENT_COMMAND = (
    "/openstack/venvs/neutron-14/bin/neutron-openvswitch-agent "
    "--config-file /etc/neutron/neutron.conf --config-file /etc/neutron/plugins/ml2/openvswitch_agent.ini"
)
SOCKETS = f"--volume=novs-kolla-{os.getpid()}:/run/openvswitch"
STAGED = "/etc/kolla/neutron-openvswitch-agent"
STAGED_VOLUME = f"novs-kolla-staged-{os.getpid()}"
UNIT = f"""
[Service]
Restart=always
SuccessExitStatus=143
ExecStart=/usr/bin/docker start -a {AGENT}
ExecStop=/usr/bin/docker stop {AGENT} -t 60
"""


def manifest(command, *files):
    return json.dumps({"command": command, "config_files": files})


def _stage(host, source):
    """Writes the agent's files where Kolla-Ansible stages them."""
    targets = ["/etc/neutron/neutron.conf", "/etc/neutron/plugins/ml2/openvswitch_agent.ini"]
    source.sh("LAB_RELEASE=14 lab-agent-config")
    for path in targets:
        host.write(f"{STAGED}/{os.path.basename(path)}", source.sh(f"cat {path}"))
    files = [{"source": f"/var/lib/kolla/config_files/{os.path.basename(path)}", "dest": path} for path in targets]
    host.write(f"{STAGED}/config.json", manifest(AGENT_COMMAND, *files))


def _service(name, script, *options, image=NODE):
    return container(name, image, f"--network=container:{NAME}", SOCKETS, *options, command=["bash", "-ec", script])


def agent_container(*options, image=NODE):
    script = "sudo ln -sf /openstack/venvs/neutron-14/bin/privsep-helper /usr/local/bin/; exec lab-kolla-start"
    staged = f"--volume={STAGED_VOLUME}:/var/lib/kolla/config_files:ro", "--env=KOLLA_CONFIG_STRATEGY=COPY_ALWAYS"
    return _service(AGENT, script, "--user=neutron", "--restart=unless-stopped", *staged, *options, image=image)


@contextlib.contextmanager
def kolla_host():
    """Without its agent. The service containers are its siblings under this machine's engine."""
    with contextlib.ExitStack() as stack:
        stack.callback(run, "docker", "volume", "rm", "--force", f"novs-kolla-{os.getpid()}", STAGED_VOLUME)
        options = ["--network=novs-management", f"--hostname={NAME}", "--env=LAB_ROLE=kolla", SOCKETS]
        options.append(f"--volume={STAGED_VOLUME}:{STAGED}")
        stack.enter_context(container(NAME, NODE, *options, "--volume=/var/run/docker.sock:/run/docker.sock"))
        run("docker", "network", "connect", "novs-provider", NAME)
        stack.enter_context(_service("nova_libvirt", "virtlogd --daemon; exec libvirtd"))
        stack.enter_context(_service("openvswitch_db", "exec sleep infinity")).sh(f"{OVS_CTL} --no-ovs-vswitchd start")
        switch = stack.enter_context(_service("openvswitch_vswitchd", "exec sleep infinity"))
        switch.sh(f"{OVS_CTL} --no-ovsdb-server start; lab-bridges 14")
        host = Host(NAME, tools=switch.name)
        host.virsh = "docker exec -i nova_libvirt virsh"
        wait_for("the host to boot, which empties /tmp", lambda: host.succeeds("systemctl is-system-running"))
        _stage(host, switch)
        yield host
