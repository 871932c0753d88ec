"""Distributed routers, served by a real L3 agent on each host."""

from .shell import wait_for


def start_l3_agent(neutron, host):
    agent = f"/openstack/venvs/neutron-{neutron.release}/bin/neutron-l3-agent --config-file /etc/neutron/neutron.conf"
    host.sh(f"systemctl is-active l3-agent || systemd-run --unit l3-agent {agent}")
    query = f"agents?binary=neutron-l3-agent&host={host.neutron_name}"
    wait_for("the L3 agent", lambda: neutron.call("GET", query)["agents"], timeout=180)


def join(*networks):
    neutron = networks[0].neutron
    router = neutron.create("router", distributed=True)
    for each in networks:
        neutron.call("PUT", f"routers/{router['id']}/add_router_interface", {"subnet_id": each.subnet["id"]})


def with_gateway(vm, network):
    vm.host.sh(f"ip -n {vm.namespace} route add default via {network.subnet['gateway_ip']}")
    return vm
