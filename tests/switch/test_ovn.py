"""A host with a real ovn-controller."""

import os

from lab.shell import wait_for
from lab.switch import switch_host

START_OVN = """
    systemctl start ovn-central
    # ovn-controller 23.03 crashes on a southbound database that ovn-northd has not filled yet.
    timeout 90 sh -c 'until ovn-nbctl --wait=sb --may-exist ls-add net; do sleep 1; done'
    ovs-vsctl set Open_vSwitch . external_ids:ovn-remote=unix:/run/ovn/ovnsb_db.sock external_ids:ovn-encap-type=vxlan \
        external_ids:ovn-encap-ip=127.0.0.1 external_ids:ovn-bridge-datapath-type=netdev
    systemctl start ovn-host
"""
BOOT_VMS = """
    for n in 1 2 3; do
        ovn-nbctl lsp-add net port$n -- lsp-set-addresses port$n "fa:16:3e:00:00:0$n 192.0.2.$n"
        ip netns add vm$n
        ip link add tap$n type veth peer name eth0 address fa:16:3e:00:00:0$n netns vm$n
        ip link set tap$n up; ip -n vm$n link set eth0 up; ip -n vm$n address add 192.0.2.$n/24 dev eth0
        ovs-vsctl add-port br-int tap$n -- set Interface tap$n external_ids:iface-id=port$n
    done
"""
COUNTING_CLIENT = (
    '#!/bin/bash\ncase "$*" in *\\"delete\\"*) echo >> /tmp/deletes ;; esac\nexec /usr/bin/ovsdb-client "$@"\n'
)


def test_orphaned_rows_go_in_a_few_transactions_and_live_ports_stay_bound():
    with switch_host(f"novs-ovn-{os.getpid()}") as host:
        host.sh(START_OVN)
        host.sh(BOOT_VMS)
        ping = "ip netns exec vm1 ping -c1 -W1 192.0.2.2"
        wait_for("OVN to bind the ports", lambda: host.succeeds(ping))
        host.vsctl("add-port", "br-int", "taptwin", "--", "set", "Interface", "taptwin", "external_ids:iface-id=port3")
        host.add_dead_rows(1500)
        host.settle()
        assert host.succeeds(ping)
        bindings = "ovn-sbctl --columns=logical_port,chassis,up list Port_Binding"
        before = host.flows(), host.sh(bindings)
        host.write("/usr/local/bin/ovsdb-client", COUNTING_CLIENT, "755")

        result = host.clean(min_row_age=0, max_ports=1500)

        assert result["bridge"]["backend"] == "ovn"
        assert (result["removed"]["rows"], result["held_reasons"]) == (1500, {"shared_iface_id": 1})
        assert int(host.sh("wc -l < /tmp/deletes")) <= 7
        assert host.rows() == {"tap1", "tap2", "tap3", "taptwin"}
        host.settle()
        assert (host.flows(), host.sh(bindings)) == before
        assert host.succeeds(ping)
        assert host.restore(result["run_id"])["restored"]["rows"] == 1500
