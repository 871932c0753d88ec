"""A command that fails or hangs never passes for an answer. These run real programs."""

import pytest

from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._system.runner import CommandFailed, Runner


def test_half_an_answer_from_a_command_that_fails_is_an_error():
    with pytest.raises(CommandFailed, match="exited with 3: why"):
        Runner(60).run(["sh", "-c", "echo half; echo why >&2; exit 3"])


def test_a_command_that_hangs_is_an_error_and_not_a_no():
    with pytest.raises(CommandFailed, match="no answer"):
        Runner(0.01).ask(["sleep", "60"])
