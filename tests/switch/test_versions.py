import os

import pytest

from lab import images
from lab.host import PLUGINS, container
from lab.recordings import Recording
from lab.shell import REPO
from lab.switch import Switch


def test_all_code_that_runs_on_hosts_imports_on_python_36(switch):
    switch.install_modules()
    paths = [
        path.relative_to(REPO).with_suffix("")
        for path in REPO.glob("plugins/module_utils/**/*.py")
        if path.stem != "entry"
    ]
    imports = "; ".join("import ansible_collections.fleetops.neutron_ovs." + ".".join(path.parts) for path in paths)

    assert switch.succeeds(f"PYTHONPATH=/opt/lab /opt/python3.6/bin/python -c '{imports}'")
    assert switch.succeeds(f"/opt/python3.6/bin/python -m compileall -q {PLUGINS}/plugins/module*")


def test_an_open_vswitch_that_is_too_old_is_named(switch):
    complaint = "ovsdb-client: unrecognized option '--timeout=61'"  # What getopt says in 2.9.0 and before.
    switch.write("/tmp/old-tools", f'#!/bin/sh\necho "{complaint}" >&2; exit 1\n', "755")

    assert "older than 2.9.1" in switch.audit(ovs_command_prefix=["/tmp/old-tools"], fails=True)["msg"]


def assert_a_dump_is_fixed_once_it_begins(switch):
    """A look reads the ports while the rest of the dump arrives, and relies on this."""
    switch.reset().add_flows(f"table=82,reg5={number},actions=drop" for number in range(50_000))
    rest = "read; read; ovs-ofctl del-flows br-int table=82; grep -c table=82"

    assert int(switch.sh(f"ovs-ofctl --no-names dump-flows br-int table=82 | ({rest})")) == 49_999


def test_a_dump_shows_no_change_that_came_after_its_first_flow(switch):
    assert_a_dump_is_fixed_once_it_begins(switch)


@pytest.mark.slow
@pytest.mark.parametrize(("suite", "version"), [("bullseye", "2.15"), ("trixie", "3.5")])
def test_other_releases_of_open_vswitch(suite, version):
    name = f"novs-{suite}-{os.getpid()}"
    with container(name, images.build_switch(suite), "--network=none", command=["sleep", "infinity"]):
        switch = Switch(name)
        switch.sh("/usr/share/openvswitch/scripts/ovs-ctl start --system-id=random")
        assert version in switch.vsctl("--version")
        Recording("stein-native-leaked").load(switch.reset())
        switch.vsctl("set", "Bridge", "br-int", "protocols=OpenFlow10,OpenFlow13")
        switch.add_flows(["table=82,priority=74,ct_state=+est-rel-rpl,ip,nw_proto=2,reg5=21,actions=output:21"])
        switch.add_dead_rows(2)
        switch.write("/usr/local/bin/virsh", "#!/bin/sh\n", "755")  # A libvirt without domains.
        before = switch.flows(), switch.rows()

        assert switch.whole_dumps_of_an_audit() == 1
        result = switch.clean(min_row_age=0)

        assert (result["removed"]["flows"], result["removed"]["rows"]) == (76, 2)
        assert not switch.flows_of(21)
        switch.restore(result["run_id"])
        assert (switch.flows(), switch.rows()) == before
        assert_a_dump_is_fixed_once_it_begins(switch)
