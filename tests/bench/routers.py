"""What the audit of a network node costs. Its 300 routers are real namespaces, built as the L3 agent builds them."""

import json
import shlex
from statistics import median

from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._base.json_form import to_json
from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._model.intent import Intent
from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._model.services import FloatingIp, Plug, Router
from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._witnesses.namespaces import READS_ONE
from lab.shell import say

from .figures import show
from .paths import fill
from .switches import OFCTL, command_seconds, dummy_switch, timed_module, with_random_macs

ROUNDS, ROUTERS, FLOATING_IPS = 5, 300, 5


def _router(number, inner, outer):
    def public(offset):
        return "100.64.{}.{}".format(*divmod(10 + number * (1 + FLOATING_IPS) + offset, 256))

    return Router(
        id=inner.id,
        name=f"router{number}",
        agent_id="agent",
        interfaces=[Plug(inner.id, "qr-" + inner.id[:11], "inner", ["10.0.0.1/24"], 1500)],
        gateway=Plug(outer.id, "qg-" + outer.id[:11], "outer", [f"{public(0)}/16"], 1500, "100.64.0.1"),
        floating_ips=[FloatingIp(f"{number}-{n}", public(n), f"10.0.0.{10 + n}") for n in range(1, FLOATING_IPS + 1)],
    )


def _building(router):
    name, inner, outer = router.central_namespace, router.interfaces[0].device, router.gateway.device
    own = router.gateway.addresses[0]
    steps = [f"link add {inner} type veth peer name {outer}", *(f"link set {each} up" for each in (inner, outer))]
    steps += [f"address add 10.0.0.1/24 dev {inner}", f"address add {own} dev {outer}"]
    steps += [
        "route add default via 100.64.0.1",
        *(f"address add {f.address} dev {outer}" for f in router.floating_ips),
    ]
    rules = [f"-A PREROUTING -d {f.address} -j DNAT --to-destination {f.fixed}" for f in router.floating_ips]
    rules += [f"-A POSTROUTING -s {f.fixed} -j SNAT --to-source {f.address}" for f in router.floating_ips]
    rules += [f"-A POSTROUTING -o {outer} -j SNAT --to-source {own.partition('/')[0]}"]
    return f"""
        ip netns add {name}; printf '%s\\n' {shlex.join(steps)} | ip -n {name} -batch -
        printf '%s\\n' '*nat' {shlex.join(rules)} COMMIT | ip netns exec {name} sh -c \\
            'iptables-restore; echo 1 > /proc/sys/net/ipv4/ip_forward'"""


def run():
    ports = with_random_macs(2 * ROUTERS)
    routers = [_router(number, *ports[2 * number : 2 * number + 2]) for number in range(ROUTERS)]
    intent = json.dumps(to_json(Intent("here", routers=routers)))
    reading = """for name in $(ls /run/netns); do ip netns exec $name sh -c "$(</tmp/reads)" $name; done"""
    with dummy_switch("system") as switch:
        fill(switch, len(ports))
        switch.sh("mount -o remount,bind,rw /proc/sys; bash -e", stdin="".join(map(_building, routers)))
        switch.write("/tmp/reads", READS_ONE)
        readings, audits = [], []
        for _ in range(ROUNDS):
            readings.append(command_seconds(switch, f"{{ {OFCTL} dump-flows br-int; {reading}; }} > /tmp/read"))
            audits.append(timed_module(switch, "ovs_stale_info", intent=intent))
            result = audits[-1]["result"]
            assert (result["findings"], "router" in result["unchecked_kinds"]) == ([], False), result["findings"][:1]
        switch.sh(f"ip netns exec {routers[-1].central_namespace} iptables -t nat -F PREROUTING")
        assert len(timed_module(switch, "ovs_stale_info", intent=intent)["result"]["findings"]) == FLOATING_IPS
    say(f"{ROUTERS} routers with {len(ports)} ports and {ROUTERS * FLOATING_IPS:,} floating IPs; medians of {ROUNDS}")
    seconds = median(each["seconds"] for each in audits)
    show("the whole audit", seconds, "s", ("the bare commands", median(readings)), limit=2)
