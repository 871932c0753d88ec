import pytest

from lab.computes import compute
from lab.mutations import WRONG_SHAPES
from lab.trial import Trial


def test_a_short_churn_harms_no_live_port(neutron, here, there):
    Trial(neutron, here, there, events=16, seed=1, trunks=True).require_no_harm()


@pytest.mark.slow
def test_the_churn_sees_the_harm_of_a_wrong_shape_although_the_run_undoes_itself(neutron, there):
    with compute("novs-mutant", 14) as host, host.mutated(*WRONG_SHAPES["a live port's entry flow"]):
        trial = Trial(neutron, host, there, events=8, seed=1)
        neutron.vms = [vm for vm in neutron.vms if vm.host is there]

    assert [fault for fault in trial.harm if fault.episode.pings and fault.episode.fault == "cut off"]
    assert "The run was undone." in "".join(trial.cleaned.history)
