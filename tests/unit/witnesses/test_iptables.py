"""The hybrid firewall is read on a host that has no program but those of iptables."""

import pytest

from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._settings.groups import WitnessSettings
from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._witnesses import iptables
from lab.bridges import Port, snapshot_of


@pytest.fixture
def read(tmp_path, monkeypatch):
    for name in ("iptables-save", "ip6tables-save"):
        (tmp_path / name).write_text("#!/bin/sh\n")
        (tmp_path / name).chmod(0o755)
    (tmp_path / "net/ipv6/conf/default").mkdir(parents=True)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(iptables, "SYSCTLS", str(tmp_path))
    monkeypatch.setattr(iptables, "locate_process", lambda _settings: None)
    plain = snapshot_of([], [Port.numbered(10)])
    hybrid = plain._replace(rows=[plain.rows[0]._replace(name="qvo1")])
    return lambda: iptables.ask(WitnessSettings({"intent": "{}"}), hybrid).driver


@pytest.mark.parametrize(("disabled", "versions"), [("0\n", [4, 6]), ("1\n", [4]), (None, [4])])
def test_ipv6_is_read_unless_the_kernel_has_none(read, tmp_path, disabled, versions):
    if disabled:
        (tmp_path / "net/ipv6/conf/default/disable_ipv6").write_text(disabled)

    assert list(read().iptables.filters) == versions


def test_a_setting_that_cannot_be_read_leaves_the_firewall_unchecked(read, tmp_path):
    (tmp_path / "net/ipv6/conf/default/disable_ipv6").mkdir()

    assert "disable_ipv6 cannot be read" in read().unread
