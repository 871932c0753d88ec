"""What an earlier audit approves on one host."""

import calendar
import fcntl
import hashlib
import json
import os
import time
import zlib
from pathlib import Path
from typing import Any, Dict, Mapping

from ansible import constants
from ansible.errors import AnsibleLookupError

from ...module_utils._base.json_form import Json
from . import artifacts
from .document import VERSION

_SHARDS = 256
_OF_THE_HOST = ("fleet", "database", "stale_ids", "miswired_ids")


def _shard(host: str) -> int:
    return zlib.crc32(host.encode()) % _SHARDS


def _split(path: str, folder: Path) -> None:
    report = json.loads(Path(path).read_bytes())
    shards: Dict[int, Json] = {}
    for host in report["hosts"]:
        shards.setdefault(_shard(host["name"]), {})[host["name"]] = {k: host[k] for k in _OF_THE_HOST if k in host}
    for number, hosts in shards.items():
        (folder / str(number)).write_text(json.dumps(hosts))
    header = {key: report.get(key) for key in ("id", "generated_at", "fleet", "limit", "only")}
    (folder / "header").write_text(json.dumps({**header, "version": report["version"]}))


def _from_report(path: str, host: str) -> Json:
    """Each host's task is a process of its own. The first splits the report, in the run's temporary folder."""
    status = os.stat(path)
    key = hashlib.sha256(f"{status.st_ino} {status.st_mtime_ns} {status.st_size} {path!a}".encode()).hexdigest()
    folder = Path(constants.DEFAULT_LOCAL_TMP, f"approval-{key}")
    folder.mkdir(exist_ok=True)
    with (folder / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / "header").exists():
            _split(path, folder)
    shard = folder / str(_shard(host))
    hosts = json.loads(shard.read_text()) if shard.exists() else {}
    return {**json.loads((folder / "header").read_text()), **hosts.get(host, {}), "source": path}


def _from_artifacts(variables: Mapping[str, Any], host: str) -> Json:
    entry = variables.get(artifacts.key("audit", host))
    if entry is None and not any(name.startswith(artifacts.prefix("audit")) for name in variables):
        raise AnsibleLookupError("This job got no audit's artifacts. Run it in a workflow, after the audit.")
    return {"version": VERSION, **(entry or {}), "source": f"AWX workflow job {artifacts.workflow_of(variables)}"}


def _describe(entry: Json) -> Json:
    audited, has_host = entry.get("generated_at"), "stale_ids" in entry
    narrowing = [f"--limit {entry['limit']}"] if entry.get("limit") and not has_host else []
    description = {
        "source": entry["source"],
        "id": entry.get("id") or audited,
        "audited_at": audited and calendar.timegm(time.strptime(audited, "%Y-%m-%dT%H:%M:%SZ")),
        # The report of a run over several fleets has all of their names.
        "fleet": entry.get("fleet") if has_host or ", " not in (entry.get("fleet") or "") else None,
        "database": entry.get("database") or None,
        "has_host": has_host,
        "narrowed_to": ", ".join([*narrowing, *(entry.get("only") or ())]) or None,
    }
    return {key: value for key, value in description.items() if value is not None}


def approval(source: str, variables: Mapping[str, Any]) -> Json:
    """The `ids` that it approves, and its `description`."""
    host = variables["inventory_hostname"]
    try:
        path = os.path.abspath(os.path.expanduser(source))
        entry = _from_artifacts(variables, host) if source == "artifacts" else _from_report(path, host)
        if entry["version"] > VERSION:
            raise AnsibleLookupError(f"The audit in {source} is from a newer release. Upgrade the collection.")
        return {"ids": [*entry.get("stale_ids", ()), *entry.get("miswired_ids", ())], "description": _describe(entry)}
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise AnsibleLookupError(
            f"{source} is not an audit's JSON report ({type(error).__name__}: {error}). "
            "Correct neutron_ovs_approved_from."
        ) from error
