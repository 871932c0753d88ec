"""Distributed routers, served by a real L3 agent on each host."""

from .shell import wait_for


def start_agent(neutron, host, name="l3"):
    agent = (
        f"/openstack/venvs/neutron-{neutron.release}/bin/neutron-{name}-agent --config-file /etc/neutron/neutron.conf"
    )
    host.sh(f"systemctl is-active {name}-agent || systemd-run --unit {name}-agent {agent}")
    query = f"agents?binary=neutron-{name}-agent&host={host.neutron_name}"
    wait_for(f"the {name} agent", lambda: neutron.call("GET", query)["agents"], timeout=180)


def join(*networks):
    neutron = networks[0].neutron
    router = neutron.create("router", distributed=True)
    for each in networks:
        neutron.call("PUT", f"routers/{router['id']}/add_router_interface", {"subnet_id": each.subnet["id"]})


def with_gateway(vm, network):
    vm.host.sh(f"ip -n {vm.namespace} route add default via {network.subnet['gateway_ip']}")
    return vm
