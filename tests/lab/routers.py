"""Real L3 and DHCP agents, and distributed routers."""

from .shell import wait_for


def start_agent(neutron, host, name="l3", settings=""):
    """Its daemons outlive a restart of it, as they do under the distributions' units."""
    program, programs = f"neutron-{name}-agent", f"/openstack/venvs/neutron-{neutron.release}/bin"
    host.write(f"/etc/neutron/{name}_agent.ini", settings)
    host.write(
        f"/etc/systemd/system/{program}.service",
        f"[Service]\nKillMode=process\nTimeoutStopSec=10\nExecStart={programs}/{program} "
        f"--config-file /etc/neutron/neutron.conf --config-file /etc/neutron/{name}_agent.ini\n",
    )
    host.sh(f"ln -sf {programs}/neutron-keepalived-state-change /usr/local/bin/; systemctl start {program}")
    query = f"agents?binary={program}&host={host.neutron_name}"
    wait_for(f"the {name} agent", lambda: neutron.call("GET", query)["agents"], timeout=180)


def join(*networks, **fields):
    neutron = networks[0].neutron
    router = neutron.create("router", **{"distributed": True, **fields})
    for each in networks:
        neutron.call("PUT", f"routers/{router['id']}/add_router_interface", {"subnet_id": each.subnet["id"]})
    return router


def with_gateway(vm, network):
    vm.host.sh(f"ip -n {vm.namespace} route add default via {network.subnet['gateway_ip']}")
    return vm
