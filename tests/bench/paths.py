"""What the traces cost, on healthy hosts with a provider bridge, a tunnel bridge and 40 networks."""

import json
import re
import shlex
from statistics import median

from lab.bridges import SHARED_FLOWS, Port
from lab.shell import say

from .figures import show
from .switches import (
    OFCTL,
    bare_trace_seconds,
    command_seconds,
    dummy_switch,
    record_traces,
    timed_module,
    with_random_macs,
)

ROUNDS, SMALL = 5, 200
TAGS, TUNNELS = range(1, 41), range(11, 21)
_TO_TUNNELS = ",".join(f"output:{number}" for number in TUNNELS)


def _is_tunnelled(tag):
    return tag % 2 == 0


def _flows_beyond():
    """In the agent's shapes. Each network has a port behind each tunnel."""
    tunnel = [f"priority=1,in_port={number} actions=goto_table:4" for number in TUNNELS]
    tunnel += [
        "priority=1,in_port=1 actions=goto_table:2",
        "table=2,priority=0,dl_dst=00:00:00:00:00:00/01:00:00:00:00:00 actions=goto_table:20",
        "table=2,priority=0,dl_dst=01:00:00:00:00:00/01:00:00:00:00:00 actions=goto_table:22",
        "table=10,priority=1 actions=output:1",
        "table=20,priority=0 actions=goto_table:22",
        *(f"table={table},priority=0 actions=drop" for table in (0, 4, 22)),
    ]
    provider, entries = ["priority=2,in_port=1 actions=drop", "priority=0 actions=NORMAL"], []
    for tag in TAGS:
        local, out = f"set_field:{4096 + tag}->vlan_vid", f"actions=pop_vlan,set_field:{100 + tag}->tun_id"
        if _is_tunnelled(tag):
            tunnel.append(f"table=4,priority=1,tun_id={100 + tag} actions=push_vlan:0x8100,{local},goto_table:10")
            tunnel.append(f"table=22,priority=1,dl_vlan={tag} {out},{_TO_TUNNELS}")
            tunnel += [
                f"table=20,priority=2,dl_vlan={tag},dl_dst=fa:16:3f:00:{tag}:{n} {out},output:{n}" for n in TUNNELS
            ]
        else:
            provider.append(f"priority=4,in_port=1,dl_vlan={tag} actions=set_field:{4196 + tag}->vlan_vid,NORMAL")
            entries.append(f"priority=3,in_port=1,dl_vlan={100 + tag} actions={local},goto_table:58")
    return {"br-tun": tunnel, "br-ex": provider, "br-int": entries}


def _patch(bridge, name, number, peer):
    return f"-- add-port {bridge} {name} -- set Interface {name} type=patch options:peer={peer} ofport_request={number}"


def fill(switch, count, flows_of=Port.flows):
    ports = with_random_macs(count)
    commands = [
        f"-- add-br {name} -- set Bridge {name} datapath_type=dummy fail_mode=secure" for name in ("br-ex", "br-tun")
    ]
    commands += [_patch("br-int", "int-br-ex", 1, "phy-br-ex"), _patch("br-ex", "phy-br-ex", 1, "int-br-ex")]
    commands += [_patch("br-int", "patch-tun", 2, "patch-int"), _patch("br-tun", "patch-int", 1, "patch-tun")]
    commands += ["-- add-port br-ex card -- set Bridge br-int datapath_type=dummy"]
    for number in TUNNELS:
        options = f"type=vxlan options:key=flow options:remote_ip=10.9.0.{number} ofport_request={number}"
        commands.append(
            f"-- add-port br-tun vxlan-0a0900{number:02x} -- set Interface vxlan-0a0900{number:02x} {options}"
        )
    for port in ports:
        kind = "vxlan" if _is_tunnelled(port.tag) else "vlan"
        notes = f"{{net_uuid=net{port.tag},network_type={kind},segmentation_id={100 + port.tag}}}"
        commands.append(
            f"{port.add_command()} ofport_request={port.number} -- set Port {port.name} other_config={notes}"
        )
    switch.sh("ovs-vsctl --if-exists del-br br-ex -- --if-exists del-br br-tun")
    switch.reset().sh("xargs -s 1000000 ovs-vsctl", stdin="\n".join(commands))
    switch.sh("ovs-appctl dpif/set-dp-features br-int tnl_push_pop false")  # Tunnels as the kernel datapath has them.
    flows = _flows_beyond()
    flows["br-int"] += [flow for flow in SHARED_FLOWS if "priority=3,in_port" not in flow and "in_port=2" not in flow]
    for port in ports:  # The recorded port is on a provider VLAN, and has direct egress.
        own = [flow for flow in flows_of(port) if "table=60, priority=90" not in flow or f"dl_vlan={port.tag}," in flow]
        steering = next(flow for flow in own if "table=60, priority=90" in flow)
        patch = f"output:{2 if _is_tunnelled(port.tag) else 1}"
        own = [re.sub(r"output:\d+", patch, flow) if "table=94, priority=10" in flow else flow for flow in own]
        if not _is_tunnelled(port.tag):
            own.append(steering.replace(f"dl_vlan={port.tag},", f"dl_vlan={100 + port.tag},"))
        tagging = r"set_field:\d+->vlan_vid"
        flows["br-int"] += [re.sub(tagging, f"set_field:{4096 + port.tag}->vlan_vid", flow) for flow in own]
    for bridge, own in flows.items():
        switch.sh(f"{OFCTL} --bundle add-flows {bridge} -", stdin="\n".join(own))


def measure(switch, count):
    fill(switch, count)
    asked = record_traces(switch)
    dumps, bare, queued, audits = [], [], [], []
    for _ in range(ROUNDS):  # In turn, so that a slow moment hits figure and baseline alike.
        dumps.append(command_seconds(switch, f"{OFCTL} dump-flows br-int > /tmp/dump"))
        bare += [bare_trace_seconds(switch, 1)] if count == SMALL else []  # For the large host it takes minutes.
        queued.append(bare_trace_seconds(switch))
        audits.append(timed_module(switch, "ovs_stale_info"))
        assert audits[-1]["result"]["status"] == "clean", audits[-1]["result"]["findings"][:2]
    audit, dump = median(run["seconds"] for run in audits), median(dumps)
    say(f"{count:,} ports, {audits[0]['result']['bridge']['flows']:,} flows, no settle time. Medians of {ROUNDS}.")
    show("requests for each port", asked / count, "", limit=12)
    if bare:
        show("audit", audit, "s", ("a dump and the bare traces, one by one", dump + median(bare)), limit=1.5)
    show("audit", audit, "s", ("a dump and the bare traces, many at a time", dump + median(queued)))
    command = switch.module_command("ovs_stale_info", settle_seconds=0)
    timed = [
        f"python3 /tmp/longest_silence.py {shlex.quote(each)}"
        for each in (command, f"{OFCTL} dump-flows br-int >/dev/null")
    ]
    rounds = [[json.loads(switch.sh(each))["silence"] for each in timed] for _ in range(ROUNDS)]
    silences = [median(each) for each in zip(*rounds, strict=True)]
    show("longest silence, audit", silences[0], "s", ("that of its dump alone", silences[1]), limit=1.5)
    return audit


def run():
    with dummy_switch("system") as switch:
        small, large = measure(switch, SMALL), measure(switch, 10 * SMALL)
    show("audit of ten times the ports", large, "s", ("the small host", small), limit=12)
