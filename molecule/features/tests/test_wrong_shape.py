from lab.computes import compute
from lab.mutations import WRONG_SHAPES
from lab.trial import Trial


def test_the_churn_sees_the_harm_of_a_wrong_shape_although_the_run_undoes_itself(clouds):
    neutron = clouds(29)  # The 14.0.0 agent drops pings of its own, among which so brief a harm can hide.
    with (
        compute("novs-mutant", 29) as host,
        compute("novs-untouched", 29) as control,
        host.mutated(*WRONG_SHAPES["a live port's entry flow"]),
    ):
        trial = Trial(neutron, host, control, events=8, seed=1)
        neutron.vms.clear()

    # Without its entry flow, a port's packets bypass the firewall.
    assert [fault for fault in trial.harm if fault.episode.pings and fault.episode.fault == "unfiltered"], trial
    assert "The run was undone." in "".join(trial.cleaned.history)
