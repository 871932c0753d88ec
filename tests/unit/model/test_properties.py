"""Seeded properties of the judge and of the readers."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from ovs.flow.ofp import OFPFlow

from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._audit.verdicts import confirm
from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._guards.probes import cover_all_but
from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._model.flow import FlowDump, parse_flow
from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._model.port_lists import switch_ports
from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._sosreport import show_text, vsctl_text
from lab.bridges import SHARED_FLOWS, Port, condemned, findings_of, keys
from lab.recordings import FOLDER

seeded = settings(derandomize=True, max_examples=150, deadline=None, database=None)
REAL_LINES = sorted(
    {line for path in FOLDER.glob("*/*dump-flows*") for line in path.read_text().splitlines() if "actions=" in line}
)

# Few MACs and VLANs, so that ports often share them.
ports = st.builds(
    Port, st.integers(10, 40), st.sampled_from([f"fa:16:3e:00:00:0{n}" for n in range(5)]), st.integers(1, 3)
)
worlds = st.lists(st.tuples(ports, st.booleans()), max_size=8, unique_by=lambda each: each[0].number)


def bridge(world):
    """As on a switch, a later port's flow replaces an earlier one's with the same match."""
    lines = SHARED_FLOWS + [flow for port, is_live in world for flow in port.flows(leaked=not is_live)]
    return list({parse_flow(line).key: line for line in lines}.values())


@seeded
@given(worlds)
def test_exactly_the_flows_that_no_live_port_needs_are_condemned(world):
    live, lines = [port for port, is_live in world if is_live], bridge(world)
    needed = keys(SHARED_FLOWS + [flow for port in live for flow in port.flows()])

    assert condemned(findings_of(lines, live)) == keys(lines) - needed


@seeded
@given(worlds, st.randoms(use_true_random=False))
def test_a_dump_taken_while_the_agent_writes_condemns_no_live_flow(world, random):
    live = [port for port, is_live in world if is_live]
    lines = [line for line in bridge(world) if "table=23" in line or random.getrandbits(2)]

    assert not condemned(findings_of(lines, live)) & keys(SHARED_FLOWS + [f for port in live for f in port.flows()])


def test_only_what_is_stale_in_both_looks_stays_stale():
    old, new = Port.numbered(10), Port.numbered(11)
    lines = SHARED_FLOWS + old.flows(leaked=True) + new.flows(leaked=True)

    confirmed = confirm(findings_of(lines, [new]), findings_of(lines, []), 5)

    assert [(finding.ofport, finding.why.code) for finding in confirmed] == [(10, "dead_ofport"), (11, "unsettled")]


@pytest.mark.parametrize(
    ("change", "code"),
    [
        (lambda port: port._replace(tag=9).flows(), "wrong_vlan"),
        (lambda port: [*port.flows(), "priority=2,in_port=10 actions=drop"], "dropped_while_up"),
        (lambda port: port._replace(number=11).flows(leaked=True), "steered_to_dead_port"),
        (lambda port: [], "lost_flows"),
    ],
)
def test_a_miswired_port_is_named(change, code):
    port = Port.numbered(10)

    neighbour = Port.numbered(12)
    findings = findings_of(SHARED_FLOWS + neighbour.flows() + change(port), [port, neighbour])

    assert [finding.why.code for finding in findings if finding.kind.name == "miswired"] == [code]


def test_the_reader_agrees_with_ovs_flow_on_every_recorded_line():
    for line in REAL_LINES:
        line = line.replace("NXM_NX_REG6[0..3]=0x1,", "")  # ovs.flow cannot read this part of a learn action.
        ours, theirs = parse_flow(line), OFPFlow(line)
        match = {pair.key for pair in theirs.match_kv} - {"priority"}
        assert (ours.table, ours.cookie, ours.packets) == tuple(
            theirs.info[key] for key in ("table", "cookie", "n_packets")
        )
        assert (ours.priority, set(ours.fields)) == (theirs.match.get("priority", 32768), match)
        assert ours.actions == theirs.section("actions").string.strip()
        assert parse_flow(ours.text)[:5] == ours[:5]


@st.composite
def damaged(draw, lines):
    line = draw(st.sampled_from(lines))
    start = draw(st.integers(0, len(line)))
    noise = draw(
        st.text(max_size=6) | st.sampled_from(["reg5=", "0x", "/", ",", "in_port=", "dl_vlan=", "²", "9" * 30])
    )
    return line[:start] + noise + line[start + draw(st.integers(0, 40)) :]


@settings(seeded, max_examples=600)
@given(st.lists(damaged(REAL_LINES), max_size=8))
def test_damaged_lines_never_crash_the_judge_and_are_all_accounted_for(lines):
    lines = [line for line in lines if line.strip()]
    dump = FlowDump(lines)

    assert len(dump) + len(dump.unreadable) == len(lines)
    for finding in findings_of(SHARED_FLOWS + lines, [Port.numbered(4)]):
        assert finding.reason


def test_a_line_that_cannot_be_read_is_kept_and_reported():
    [finding] = findings_of([*SHARED_FLOWS, "table=seven nonsense"], [])

    assert (finding.why.reason.verdict, finding.why.code) == ("held", "unreadable")
    assert "table=seven nonsense" in finding.reason


DATABASE = [
    (FOLDER / "stein-healthy" / name).read_text()[-2500:]
    for name in ("ovs-vsctl_-t_5_list_interface", "ovs-vsctl_-t_5_show")
]


@seeded
@given(damaged(DATABASE))
def test_damaged_listings_never_crash_their_readers(text):
    for record in vsctl_text.tables([text])["Interface"].values():
        assert isinstance(vsctl_text.row(record, "br-int", None).name, str)
    assert all(isinstance(name, str) for name in [*show_text.best_of([text]).rows, *switch_ports(text).values()])


@seeded
@given(st.sets(st.integers(1, 0xFEFF), max_size=3), st.integers(1, 0xFEFF))
def test_the_guard_covers_every_number_but_the_exempt(exempt, other):
    cover = list(cover_all_but(exempt))

    for number in {*exempt, other}:
        assert any(number & mask == value for value, mask in cover) == (number not in exempt)


def test_an_address_pair_with_a_multicast_mac_is_no_fault():
    port = Port.numbered(10)

    assert findings_of(SHARED_FLOWS + port.flows() + port._replace(mac="03:bf:00:00:00:01").flows(), [port]) == []
