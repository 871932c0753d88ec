"""No reason code is without a test that provokes it."""

import ast
import importlib
import re

from lab import drift, router_faults
from lab.modules import COLLECTION
from lab.serverless.faults import FAULTS
from lab.shell import REPO
from lab.simulated.faults import SCENES
from lab.sosreport_faults import SOSREPORT_SCENES

MAKERS = ("Reason", "removes", "alarms", "waits")
CALLS_A_MAKER = re.compile(rf"\b(?:{'|'.join(MAKERS)})\(")


def codes_made_in(text):
    calls = (node for node in ast.walk(ast.parse(text)) if isinstance(node, ast.Call) and node.args)
    made = (call.args[0] for call in calls if ast.unparse(call.func).rpartition(".")[2] in MAKERS)
    return {code.value for code in made if isinstance(code, ast.Constant)}


def reasons_in_the_source():
    """Each one's code, verdict and whether it needs action."""
    reasons, made = set(), set()
    for path in (path for path in REPO.glob("plugins/**/*.py") if CALLS_A_MAKER.search(path.read_text())):
        module = importlib.import_module(".".join([COLLECTION, *path.relative_to(REPO).with_suffix("").parts]))
        reasons |= {each[:3] for each in vars(module).values() if type(each).__name__ == "Reason"}
        made |= codes_made_in(path.read_text())
    assert made == {code for code, _verdict, _needs_action in reasons}, "Give each reason a name in its module."
    return reasons


REASONS = reasons_in_the_source()


def test_each_reason_has_a_fault_that_provokes_it():
    of_hosts = {(scene.code, scene.verdict, scene.needs_action) for scene in SCENES.values()}
    of_files = {(fault.__name__, *answer) for fault, answer in SOSREPORT_SCENES.items()}
    of_fleets = {("live_elsewhere", "held", True)}  # tests/unit/report provokes it.

    # These rest on traces, which take a real switch. tests/switch provokes them.
    of_switches = {(fault.code, "held", True) for fault in FAULTS.values() if fault.is_traced}
    of_switches |= {
        ("unmapped_bridge", "held", True),
        ("maybe_not_routed", "held", False),
        ("pair_not_routed", "held", False),
    }

    drifts = {*drift.EDITS, *(code for alarms in drift.RECORDED.values() for code, _words in alarms)}
    # molecule/tunnels provokes these.
    drifts |= {"bridges_not_filtered", "several_active", "steered_to_standby"}
    drifts |= {fault.code for fault in router_faults.FAULTS.values()}
    drifts |= {"none_active", "namespace_mtu_too_small"}  # tests/unit/routers provokes these.
    of_neutron = {(code, "held", False) for code in ("change_on_its_way", "floating_ip_leads_nowhere")}
    of_neutron |= {(code, "held", True) for code in drifts}

    assert of_hosts | of_files | of_neutron | of_fleets | of_switches == REASONS, (
        "Add the fault to tests/lab/simulated/faults."
    )
