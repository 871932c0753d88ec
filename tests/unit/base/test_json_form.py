"""NamedTuples as JSON, and back."""

from typing import Mapping, NamedTuple, Optional, Sequence

import pytest

from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._base.json_form import JsonForm, from_json, to_json


class Port(NamedTuple):
    mac: str
    tag: Optional[int] = None


class Size(NamedTuple):
    flows: int = 0
    rows: int = 0


@JsonForm(optional=["spare"], spliced=["size"], derived=["is_bare"])
class Bridge(NamedTuple):
    name: str
    size: Size = Size()
    ports: Sequence[Port] = ()
    by_name: Mapping[str, Port] = {}
    spare: Optional[Port] = None

    @property
    def is_bare(self):
        return not self.ports


def test_nested_records_come_back_as_they_were():
    bridge = Bridge("br-int", Size(0, 0), [Port("a", 1)], {"tap": Port("b")}, Port("c"))
    written = to_json(bridge)

    assert (written["flows"], written["ports"], written["is_bare"]) == (0, [{"mac": "a", "tag": 1}], False)
    assert from_json(Bridge, written) == bridge
    assert from_json(Bridge, written).by_name["tap"].mac == "b"


def test_absent_parts_are_left_out_and_stay_so():
    written = {"name": "br-int", "ports": [], "by_name": {}, "is_bare": True}

    assert to_json(Bridge("br-int")) == written == to_json(from_json(Bridge, written))


def test_missing_keys_take_defaults_and_unknown_ones_are_ignored():
    assert from_json(Bridge, {"name": "br-int", "flows": 2, "spare": None, "new": 1}) == Bridge("br-int", Size(2))
    with pytest.raises(TypeError, match="name"):
        from_json(Bridge, {})
