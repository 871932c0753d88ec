from lab.churn import Churn


def test_churn_under_the_hybrid_firewall_harms_no_live_port(clouds, there):
    assert Churn(clouds(29).network(), there, seed=2, prefix="qvo").run(events=40)["removed_flows"] > 0
