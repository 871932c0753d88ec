"""A VM that came for its old row just after a clean-up had removed it. os-vif reuses a row without a trace."""

from typing import Iterator

from .._findings import cures
from .._findings.finding import Finding, Kind, Remedy, Step, alarms, cutting_off
from .._findings.look import YES, Look

KIND = Kind("stranded", transient=True, is_broken_port=True, step=Step.ROW)

ROW_NEEDED_AGAIN = alarms(
    "row_needed_again",
    "Run {run_id} removed the row {name}, and its port has come back, so the VM has no network. "
    "A clean-up puts the row back.",
    cures.CLEAN_UP,
)


def judge(look: Look) -> Iterator[Finding]:
    present = {name for row in look.snapshot.every_row for name in (row.name, row.port_id)}
    for removed in look.memory.removed_rows:
        row = removed.row
        answers = (witness.expects(row) for witness in look.evidence)
        # A persistent tap exists all along, so only its domain shows the return.
        is_wanted = any(each and each.says == YES for each in answers) or look.running_domain(row)
        if present.isdisjoint((row.name, row.port_id)) and is_wanted:
            why = ROW_NEEDED_AGAIN(run_id=removed.run_id, name=row.name)
            yield cutting_off(KIND, row, why)._replace(remedy=Remedy(put_back=removed))
