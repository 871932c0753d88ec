import pytest

from lab.trial import Trial


@pytest.mark.slow
def test_a_short_churn_harms_no_live_port(neutron, here, there):
    Trial(neutron, here, there, events=16, seed=1, trunks=True).require_no_harm()
