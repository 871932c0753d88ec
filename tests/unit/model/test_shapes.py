"""Every shape is shown by a recording. A shape that is not may be reported, but never removed."""

import pytest

from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._model.shapes import SHAPES
from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._model.snapshot import Row
from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._settings.groups import SosreportSettings
from lab.bridges import SHARED_FLOWS, Port, findings_of
from lab.recordings import FOLDER, NAMES, survey_sosreport

PORT = Port.numbered(10)
MAC = PORT.mac


def test_each_shape_that_can_be_removed_is_stale_in_some_recording():
    surveys = [survey_sosreport(SosreportSettings({"path": FOLDER / name}))[0] for name in NAMES]

    recorded = [each.shape for survey in surveys for finding in survey.findings for each in finding.port_flows]

    assert [shape for shape in SHAPES if shape.guards and shape not in recorded] == []


def test_a_flow_that_names_only_a_mac_stays_without_a_sibling():
    routed = f"table=1, priority=20,dl_vlan=11,dl_dst={MAC} actions=set_field:fa:16:3e:ff:00:01->eth_src,goto_table:60"

    [finding] = findings_of([*SHARED_FLOWS, routed], [])

    assert finding.why.code == "no_sibling"


@pytest.mark.parametrize(
    ("changes", "code"),
    [
        ({}, "dead_ofport"),
        ({"tag": 99}, "dead_ofport"),
        ({"ofport": None}, "port_arriving"),
        ({"ofport_request": 10}, "ofport_requested"),
    ],
)
def test_the_flows_of_a_row_without_a_number(changes, code):
    row = Row("u", PORT.name, "br-int", -1, {"iface-id": PORT.id, "attached-mac": MAC}, tag=PORT.tag)._replace(
        **changes
    )

    findings = findings_of(SHARED_FLOWS + PORT.flows(leaked=True), [], [row])

    assert [finding.why.code for finding in findings if finding.kind.name == "flows"] == [code]
