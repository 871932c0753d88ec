"""The agent restarts in the middle of a clean-up or an undo."""

import pytest

from lab.host import AGENT_UNIT

STEPS = {"flows": ("ovs-ofctl", "*--bundle*"), "rows": ("ovsdb-client", '*\\"mutate\\"*')}


@pytest.mark.parametrize("step", STEPS)
def test_live_ports_work_and_the_next_run_converges(network, here, step):
    vms = network.boot(here), network.boot(here)
    orphan = network.boot(here).lose_device()
    restart = f"systemctl restart {AGENT_UNIT}; sleep 4"
    options = {"settle_seconds": 0, "min_row_age": 0, "run_id": "r"}

    with here.intercepting(*STEPS[step], restart):
        here.sh(here.module_command("ovs_stale", **options), check=False)
    here.wait_for_sync()
    assert vms[0].reaches(vms[1])
    assert orphan.tap not in here.rows()

    with here.intercepting(*STEPS[step], restart):
        here.restore("r")
    here.wait_for_sync()
    assert vms[0].reaches(vms[1])
    assert orphan.tap in here.rows()

    here.clean(min_row_age=0)
    # Just after its sync the agent rewrites each port's flows, so the two looks need their usual distance.
    audit = here.audit(settle_seconds=5)
    assert audit["status"] == "clean", audit["findings"]
