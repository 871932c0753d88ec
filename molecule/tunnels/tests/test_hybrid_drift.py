"""The hybrid firewall's drift, with real Linux bridges and real connections."""

from lab.asking import audit_with
from lab.cloud import Vm
from lab.computes import compute
from lab.cures import run_cure_in_cloud
from lab.outages import losing_messages
from lab.shell import wait_for

SYSCTL = "net.bridge.bridge-nf-call-iptables"


class HybridVm(Vm):
    """As os-vif plugs it. Its domain has the row's name as its device."""

    def __init__(self, network, host, group):
        super().__init__(network.neutron, network.port(host, security_groups=[group]), host, "qvo")

    @property
    def device_script(self):
        tap, qbr, qvb = (prefix + self.id[:11] for prefix in ("tap", "qbr", "qvb"))
        return f"""
            {super().device_script.replace(self.tap, tap)}
            ip link add {qbr} up type bridge; ip link add {self.tap} up type veth peer name {qvb}
            ip link set {qvb} up master {qbr}; ip link set {tap} master {qbr}"""

    def wait_until_wired(self):
        wait_for("its chain", lambda: self.host.succeeds(f"iptables -S neutron-openvswi-i{self.id[:10]}"))
        return self.finish_booting()


def test_lost_messages_and_bridges_that_bypass_iptables(clouds):
    neutron = clouds(29)
    with compute("novs-hybrid", 29, "iptables_hybrid", tunnels="true") as host:
        network, servers, members = neutron.network(), neutron.security_group(True), neutron.security_group(True)
        rule = neutron.allow(servers, 80)
        neutron.allow(servers, 5432, remote_group_id=members)
        server, client = (HybridVm(network, host, group).plug() for group in (servers, members))
        neutron.vms.clear()

        def state():
            return [client.connects(server, port) for port in (80, 5432, 8080)]

        def alarms():
            result = audit_with(neutron, host)
            assert "firewall" not in " ".join(result["not_checked"])
            return {each["reason_code"]: each for each in result["findings"] if each["needs_action"]}

        client.wait_to_reach(server)
        assert (state(), alarms()) == ([True, True, False], {})
        assert "does not filter its VMs' IPv6" in " ".join(audit_with(neutron, host)["notes"])
        with losing_messages(host):
            neutron.call("DELETE", f"security-group-rules/{rule}")
            neutron.update_port(client.port, security_groups=[network.open_group])
            neutron.allow(servers, 8080)
        assert state() == [True, True, False]

        found = alarms()
        assert found.keys() == {"too_open", "too_closed"}
        assert all(
            words in found["too_open"]["reason"] for words in ("port 80 in from any", f"5432 in from {client.ip}")
        )
        run_cure_in_cloud(neutron, [host], found["too_open"]["cure"])
        assert (state(), alarms()) == ([False, False, True], {})

        host.sh(f"sysctl -w {SYSCTL}=0")
        assert state() == [True, True, True]
        host.sh(alarms()["bridges_not_filtered"]["cure"])
        assert (state(), alarms()) == ([False, False, True], {})
