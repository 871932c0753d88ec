"""One line of a journal: all that is needed to put back what was removed for one finding."""

from typing import Any, Dict, NamedTuple, Optional, Sequence, Set

from .._core import names
from .._core.finding import Finding
from .._core.snapshot import Row
from . import ovsdb


def _texts(value: Any) -> Sequence[str]:
    if not isinstance(value, list) or not all(isinstance(each, str) for each in value):
        raise TypeError("not a list of strings")
    return value


class Record(NamedTuple):
    finding: str
    kind: str
    macs: Sequence[str]
    ofport: Optional[int]
    flows: Sequence[str] = ()
    row: Optional[Dict[str, Any]] = None  # The settings of its Interface and its Port.
    heir: str = ""  # The UUID of the live row to whose number the flows lead.
    names: Sequence[str] = ()  # 1.0.0 kept none.

    @classmethod
    def of(cls, finding: Finding, row: Optional[Dict[str, Any]] = None) -> "Record":
        remedy = finding.remedy
        flows, heir = [each.flow.text for each in remedy.remove_flows], remedy.heir.uuid if remedy.heir else ""
        known = sorted(finding.names - {finding.id, *finding.macs})
        return cls(finding.id, finding.kind.name, list(finding.macs), finding.ofport, flows, row, heir, known)

    @classmethod
    def read(cls, line: Dict[str, Any]) -> "Record":
        """Raises one of state.DAMAGE unless the record is whole."""
        finding, kind, heir = _texts([line["finding"], line["kind"], line.get("heir", "")])
        common = (finding, kind, _texts(line["macs"]))
        known = _texts(line.get("names", []))
        if "row" not in line:
            return cls(*common, int(line["ofport"]), _texts(line["flows"]), None, heir, known)
        record = cls(*common, None, (), line["row"], heir, known)
        _texts([*record.as_row().names, line["row"]["port"]["name"]])
        return record

    def as_line(self) -> Dict[str, Any]:
        always = ("finding", "kind", "macs", "ofport")
        return {key: value for key, value in self._asdict().items() if value or key in always}

    def as_row(self) -> Row:
        interface = (self.row or {})["interface"]
        return Row(
            self.finding.partition(":")[2],
            interface["name"],
            "",
            -1,
            ovsdb.mapping(interface["external_ids"]),
            tag=int(ovsdb.optional((self.row or {})["port"].get("tag")) or 0) or None,
            ofport_request=ovsdb.optional(interface.get("ofport_request")),
        )

    @property
    def every_name(self) -> Set[str]:
        return names.normal([self.finding, *self.macs, *self.names, *(self.as_row().names if self.row else ())])
