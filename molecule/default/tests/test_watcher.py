from lab.command import Command
from lab.watching import seconds_to_cure


def test_the_watcher_cures_a_black_hole_after_an_agent_restart_and_harms_no_neighbour(network, here, there):
    first, second = network.boot(here), network.boot(here)
    with Command(here).watching("--clean") as watcher:
        here.restart_agent()
        with first.pinging(second) as pings:
            seconds_to_cure(network, here, there)
        watcher.wait_for("note its run", lambda state: state["removed_flows"])

        assert (watcher.state["halted"], watcher.state["error"]) == ("", "")
        assert pings["lost"] < pings["sent"] / 20  # This agent drops a few whenever the group gains a member.
