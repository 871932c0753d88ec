"""`uninstall` never takes away the only way back."""

import pytest

from lab.simulated.host import Killed, kill


@pytest.fixture
def uninstall(host):
    host.run("neutron_ovs_command", ovs_run_dir=host.run_dir)
    return lambda **options: host.run("neutron_ovs_command", state="absent", **options)


@pytest.mark.parametrize(
    ("options", "can_undo"), [({}, True), ({"purge": True}, False), ({"purge": True, "check": True}, True)]
)
def test_the_journals_are_kept_unless_they_are_purged_and_a_foreign_file_always(host, uninstall, options, can_undo):
    host.leak_flows(11)
    host.cleanup()
    (host.state_dir / "notes.txt").touch()

    uninstall(**options)

    assert host.restore()["changed"] == can_undo
    assert (host.state_dir / "notes.txt").exists()


def test_it_is_refused_while_the_agent_has_a_fix(host, uninstall):
    host.run("neutron_agent_patch")

    assert "unpatch_agent" in uninstall(fails=True)["msg"]


def test_it_is_refused_while_it_has_the_only_way_back_from_a_build(host, uninstall):
    host.run("neutron_agent_package", version="14.0.1")

    assert "only way back" in uninstall(fails=True)["msg"]


def test_it_is_refused_after_a_rollout_that_stopped_half_way(host, uninstall):
    host.agent.after_start = kill
    with pytest.raises(Killed):
        host.rollout()

    assert "half-way" in uninstall(fails=True)["msg"]
