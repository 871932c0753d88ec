"""For each reason code that only files can give, an edit that provokes it in the sosreport of a healthy host."""

from .simulated.faults.scene import ACTION, HELD, NO_ACTION


def lose_device(report):
    report.edit("ovs[d-][bv]*", r"error +: \[\]\n(?=external_ids.*attached-mac)", 'error : "(No such device)"\n')
    return report.edit("ovs[d-][bv]*", r"(?s)(name +: tap(?:(?!\n\n).)*?\nofport +): \d+", r"\1: -1")


def vm_defined(report):
    lose_device(report)
    next(report.path.rglob("virsh_*")).unlink()


def age_unknown(report):
    lose_device(report).edit("virsh_*", r".*instance-.*\n")
    next(report.path.rglob("instance-*.xml")).unlink()


def cut_dump(report):
    report.edit("*dump-flows_br-int", r"(?m)^.*table=24, .*priority=0 .*$", "...")


def incomplete_report(report):
    cut_dump(report)
    report.edit("*dump-flows_br-int", r"priority=9,in_port=\d+", "priority=9,in_port=77")


def port_switched_off(report):
    report.edit("*ports-desc_br-int", r"(\(tap.*\n +config: +)\S+", r"\1NO_FWD")


SOSREPORT_SCENES = {
    port_switched_off: (HELD, ACTION),
    vm_defined: (HELD, NO_ACTION),
    age_unknown: (HELD, ACTION),
    cut_dump: (HELD, ACTION),
    incomplete_report: (HELD, ACTION),
}
