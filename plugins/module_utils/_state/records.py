"""One line of a journal: all that is needed to put back what was removed for one finding."""

from typing import Any, Dict, List, Mapping, NamedTuple, Optional, Sequence, Set

from .._base import names
from .._findings.finding import Finding
from .._model import ovsdb
from .._model.snapshot import Row
from .state_dir import texts


class Record(NamedTuple):
    finding: str
    kind: str
    macs: Sequence[str]
    ofport: Optional[int]
    flows: Sequence[str] = ()
    row: Optional[Dict[str, Any]] = None  # The settings of its Interface and its Port.
    heir: str = ""  # The UUID of the live row to whose number the flows lead.
    names: Sequence[str] = ()  # 1.0.0 kept none.
    # The settings of a "qos" row, of a "bridge", and of further "rows", each with the bridge that it is "on".
    extras: Mapping[str, Any] = {}

    @classmethod
    def of(cls, finding: Finding, row: Optional[Dict[str, Any]] = None, **extras: Any) -> "Record":
        remedy = finding.remedy
        flows, heir = [each.flow.text for each in remedy.remove_flows], remedy.heir.uuid if remedy.heir else ""
        known = sorted(finding.names - {finding.id, *finding.macs})
        return cls(finding.id, finding.kind.name, list(finding.macs), finding.ofport, flows, row, heir, known, extras)

    @classmethod
    def read(cls, line: Dict[str, Any]) -> "Record":
        """Raises one of state_dir.DAMAGE unless the record is whole."""
        finding, kind, heir = texts([line["finding"], line["kind"], line.get("heir", "")])
        common = (finding, kind, texts(line["macs"]))
        known = texts(line.get("names", []))
        if "row" not in line and "extras" not in line:
            return cls(*common, int(line["ofport"]), texts(line["flows"]), None, heir, known)
        extras = dict(line.get("extras", {}))
        record = cls(*common, int(line.get("ofport") or 0) or None, (), line.get("row"), heir, known, extras)
        texts([name for row in record.as_rows() for name in (*row.names, row.bridge)])
        texts([copy["port"]["name"] for copy in record.copies] + [extras.get("bridge", {"name": ""})["name"]])
        if not record.copies and not extras["qos"]["external_ids"]:
            raise ValueError("it holds nothing")
        return record

    def as_line(self) -> Dict[str, Any]:
        always = ("finding", "kind", "macs", "ofport")
        return {key: value for key, value in self._asdict().items() if value or key in always}

    @property
    def has_rows(self) -> bool:
        return bool(self.row or self.extras)

    @property
    def copies(self) -> List[Dict[str, Any]]:
        return [*filter(None, [self.row]), *self.extras.get("rows", ())]

    def as_rows(self) -> List[Row]:
        """Only a row that was live when it went has an ofport."""
        return [
            Row(
                self.finding.partition(":")[2],
                copy["interface"]["name"],
                copy.get("on", ""),
                (self.ofport if copy is self.row else copy.get("ofport")) or -1,
                ovsdb.mapping(copy["interface"].get("external_ids")),
                copy["interface"].get("type", ""),
                tag=int(ovsdb.optional(copy["port"].get("tag")) or 0) or None,
                port_config=ovsdb.mapping(copy["port"].get("other_config")),
                ofport_request=ovsdb.optional(copy["interface"].get("ofport_request")),
            )
            for copy in self.copies
        ]

    @property
    def every_name(self) -> Set[str]:
        return names.normal([self.finding, *self.macs, *self.names, *(n for row in self.as_rows() for n in row.names)])
