"""The report as JSON, CSV and HTML."""

import csv
import io
import json
import os
import tempfile
from pathlib import Path
from typing import Dict, Iterator, List, Optional
from urllib.parse import quote

from ...module_utils._base.json_form import to_json
from ...module_utils._base.text import plain
from .document import Report

FINDING_COLUMNS = (
    "id", "kind", "verdict", "removed", "needs_action", "dropping_traffic", "reason_code", "reason", "ofport",
    "flow_count", "port_name", "port_id", "instance_id", "project_id", "present_host", "first_seen", "trend", "since",
)  # fmt: skip
_FORMULA_STARTS = frozenset("=+-@\t\r\n ")


def as_json(report: Report) -> str:
    """A line for each host: indenting is several times slower, and this still suits grep and diff."""
    head = to_json(report._replace(hosts=()))
    del head["hosts"]
    hosts = ",\n".join(json.dumps(to_json(host)) for host in report.hosts)
    return f'{json.dumps(head)[:-1]}, "hosts": [\n{hosts}\n]}}\n'


def _csv_rows(report: Report) -> Iterator[List[object]]:
    for host in report.hosts:
        start = [host.name, host.status_words, host.agent_state, " ".join(host.errors)]
        end = [" ".join(host.not_checked), host.watcher_trouble]
        for finding in map(to_json, host.findings):
            yield [*start, " ".join(finding["macs"]), *map(finding.get, FINDING_COLUMNS), *end]
        if not host.findings or host.findings_omitted:
            cut = f"{host.findings_omitted} more findings are left out." if host.findings_omitted else None
            yield [*start, None, *(cut if column == "reason" else None for column in FINDING_COLUMNS), *end]


def _cell(value: object) -> object:
    """A spreadsheet would run a port name that starts like a formula, and a terminal its control characters."""
    if not isinstance(value, str):
        return value
    return ("'" if value[:1] in _FORMULA_STARTS else "") + plain(value)


def as_csv(report: Report) -> str:
    target = io.StringIO()
    writer = csv.writer(target)
    writer.writerow(["host", "status", "agent_state", "error", "macs", *FINDING_COLUMNS, "not_checked", "watcher"])
    writer.writerows(map(_cell, row) for row in _csv_rows(report))
    return target.getvalue()


def as_html(json_text: str) -> str:
    """The page's script builds all that is shown from this data, as text nodes."""
    page = Path(__file__).with_name("page")
    parts = {"STYLE": (page / "style.css").read_text("utf-8"), "SCRIPT": (page / "script.js").read_text("utf-8")}
    html = (page / "index.html").read_text("utf-8")
    for name, text in parts.items():
        html = html.replace(f"/*{name}*/", text)
    return html.replace("/*DATA*/", json_text.replace("<", "\\u003c"))


def render(report: Report, shown: Report) -> Dict[str, str]:
    """By file suffix. The JSON is always whole."""
    whole = as_json(report)
    return {"json": whole, "csv": as_csv(shown), "html": as_html(whole if shown is report else as_json(shown))}


def replace(path: Path, content: bytes, mode: Optional[int] = None) -> None:
    """Atomically, also while other runs or hosts write the same file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".") as scratch:
        new = Path(scratch, path.name)
        new.write_bytes(content)
        if mode:  # Some shared folders refuse this.
            new.chmod(mode)
        new.replace(path)


def write(directory: str, name: str, texts: Dict[str, str]) -> List[str]:
    paths = [os.path.abspath(os.path.join(directory, f"{name}.{suffix}")) for suffix in texts]
    for path, text in zip(paths, texts.values()):
        replace(Path(path), text.encode("utf-8", "replace"))
    return paths


def publish(directory: str, name: str, report: Report, texts: Dict[str, str], with_history: bool) -> List[str]:
    """The newest files of a fleet are also kept apart, since another fleet's run may replace those at the top."""
    if with_history:
        write(os.path.join(directory, "history"), report.id, {"json": texts["json"]})
    if report.fleet:
        write(os.path.join(directory, "fleets", quote(report.fleet, safe="").replace(".", "%2E")[:200]), name, texts)
    return write(directory, name, texts)
