"""What a fault is registered as, and the steps that several share."""

from typing import Callable, NamedTuple

from ..vms import Vm

STALE, HELD = "stale", "held"
ACTION, NO_ACTION = True, False


class Scene(NamedTuple):
    code: str
    verdict: str
    needs_action: bool
    fault: Callable  # Takes the host and its second VM. It may return options of the clean-up.
    second_vm: Callable


SCENES = {}


def booted(host):
    return host.boot(11)


def provokes(verdict, needs_action, second_vm=booted):
    """The function is named after the code, and may add a remark after two underscores."""

    def register(fault):
        SCENES[fault.__name__] = Scene(fault.__name__.partition("__")[0], verdict, needs_action, fault, second_vm)

    return register


def with_neutron(host):
    vm = host.boot(11)
    host.neutron = [host.resident.in_neutron(), vm.in_neutron()]
    return vm


def with_trunk(host):
    return host.add_trunk(11)


def with_hybrid_plug(host):
    vm = Vm.numbered(11)
    host.libvirt.define(vm, hybrid=True)
    return host.plug(vm, "qvo" + vm.name[3:])


def on_a_tunnel(host):
    return host.boot(Vm.numbered(11, tag=2))


def with_qos(host):
    vm = host.boot(11)
    host.add_qos(of=vm)
    return vm


def leave_flows(host, vm):
    host.unplug(vm)
    host.leak_flows(vm)


def leave_row(host, vm):
    host.unplug(vm)
    host.leak_row(vm)


def leave_tap(host, vm):
    host.libvirt.undefine(vm)
    host.switch.set("Interface", vm.name, link_state="down")


def leave_trunk(host, vm):
    host.libvirt.undefine(vm)
    host.switch.delete_port(vm.name)


def steer(host, mac, number):
    """As the firewall does for a port on VLAN 1."""
    host.agent.write(
        f"table=60,priority=90,dl_vlan=1,dl_dst={mac} "
        f"actions=set_field:{number:#x}->reg5,set_field:0x1->reg6,pop_vlan,resubmit(,81)",
        f"table=73,priority=100,reg6=0x1,dl_dst={mac} actions=set_field:{number:#x}->reg5,resubmit(,81)",
    )


def allow_address(host, vm, mac):
    host.agent.write(
        f"table=71,priority=65,ip,reg5={vm.number:#x},in_port={vm.number},dl_src={mac},nw_src=192.0.2.9 "
        "actions=ct(table=72,zone=NXM_NX_REG6[0..15])"
    )
    steer(host, mac, vm.number)


STRANGER = "fa:16:3e:99:99:99"
