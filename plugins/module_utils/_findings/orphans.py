"""When rows that serve no VM may go: nothing claims them, and that has lasted or Neutron confirms it."""

from typing import Callable, Optional, Sequence

from .._model.memory import Sighting
from .._model.snapshot import Row
from .finding import Finding, Why, alarms, waits
from .look import NO, YES, Look, objection

# Nova plugs a port before it makes the domain, and on a migration's target that can be minutes before.
ARRIVAL_SECONDS = 300

TOO_YOUNG = waits(
    "too_young", "First seen orphaned {age} s ago, and a VM may be arriving. It is stale after min_row_age, {limit} s."
)
AGE_UNKNOWN = alarms("age_unknown", "No domain owns it, but one look cannot show for how long. Audit the live host.")
SKIP_CLEANUP = waits("skip_cleanup", "The row has the key skip_cleanup. Remove the key to have it judged.")


def sighting_of(look: Look, finding: Finding) -> Optional[Sighting]:
    sightings = look.memory.sightings
    return None if sightings is None else sightings.get(finding.subject, Sighting(look.snapshot.taken_at, 0))


def by_the_witnesses(look: Look, finding: Finding, rows: Sequence[Row], orphaned: Callable[[int], Why]) -> Finding:
    """`orphaned` takes the age."""
    answers = [answer for row in rows for answer in look.answers(row)]
    said, why, sighting = {answer.says for answer in answers}, objection(answers), sighting_of(look, finding)
    if why and (YES in said or sighting is None):
        return finding._replace(why=why)
    if sighting is None:
        return finding._replace(why=AGE_UNKNOWN())
    if why:  # While libvirt or Neutron cannot tell, an earlier sighting is kept, but no new one is made.
        known = finding.subject in (look.memory.sightings or ())
        return finding._replace(why=why, sighting=sighting if NO in said or known else None)
    age, limit = int(sighting.age), look.settings.min_row_age
    proof = next((answer.why for answer in answers if answer.why), None)
    why = proof or (TOO_YOUNG(age=age, limit=limit) if age < limit else orphaned(age))
    return finding._replace(why=why, sighting=sighting, only_too_young=why.reason is TOO_YOUNG)


def abandoned(look: Look, finding: Finding, rows: Sequence[Row], orphaned: Why, arriving: Why) -> Finding:
    """For rows that keep their numbers. The finding's own reason is the alarm between `arriving` and `orphaned`."""
    if any("skip_cleanup" in row.external_ids for row in finding.remedy.rows):
        return finding._replace(why=SKIP_CLEANUP())
    answers = [answer for row in rows for answer in look.answers(row)]
    claim = next((answer.why for answer in answers if answer.says == YES), None)
    if claim:
        return finding._replace(why=claim)
    judged = by_the_witnesses(look, finding, rows, lambda _age: orphaned)
    if judged.is_stale and finding.remedy.removes:
        return judged._replace(why=orphaned)
    sighting = sighting_of(look, finding)
    wired = (look.wiring.live_ports.get(row.ofport or 0) for row in rows if row.bridge == look.snapshot.bridge)
    age = max([sighting.age if sighting else 0, *(each.flow.age for port in wired if port for each in port.flows)])
    is_new = sighting and not judged.is_stale and age < min(ARRIVAL_SECONDS, look.settings.min_row_age)
    return judged._replace(why=arriving if is_new else finding.why, sighting=sighting)
