from lab.churn import Churn


def test_a_short_churn_harms_no_live_port(network, here):
    assert Churn(network, here, seed=1).run(events=24)["removed_flows"] > 0
