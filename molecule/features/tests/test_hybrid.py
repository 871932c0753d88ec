from lab.computes import compute
from lab.trial import Trial


def test_churn_under_the_hybrid_firewall_harms_no_live_port(clouds, there):
    neutron = clouds(29)
    with compute("novs-control", 29, "iptables_hybrid") as control:
        trial = Trial(neutron, there, control, events=32, seed=2, prefix="qvo")
        neutron.vms = [vm for vm in neutron.vms if vm.host is there]

    trial.require_no_harm()
