"""Whose fault it was. A stock agent breaks ports by itself, so the wiretap must tell the two apart."""

from typing import NamedTuple

from ..wiretap import REACH_OF_A_CHANGE_SECONDS, SLACK_SECONDS, numbers_in
from .guests import Stay

DEFERRED_SECONDS = 3  # The firewall may send its deletes this long after it has unwired a port.
REACTION_SECONDS = 20  # A busy agent may take this long to act on a changed row.


class Fault(NamedTuple):
    stay: Stay
    what: str
    start: float  # When the VM was last seen to work, or else when it came or changed.
    end: float  # When the fault was first seen.
    had_worked: bool = True

    def __str__(self):
        return f"{self.stay.name} at ofport {self.stay.ofport} was {self.what} ({self.start:.2f} to {self.end:.2f})"


def _names(text, stay):
    return stay.ofport in numbers_in(text) or any(mac in text for mac in stay.macs)


class Blame:
    def __init__(self, wiretap, stays, happenings):
        """`happenings` has, by port id, the moments at which an event reached the switch."""
        self._happenings, self._unwirings = happenings, wiretap.unwirings
        self._stays, self._changes = stays, [each for each in wiretap.sent if each.what != "refused"]
        self._ours, self._agents = wiretap.deletions_by_source()

    def flows_taken(self):
        """Harm that needs no symptom: a clean-up deleted a flow that the agent had written for a VM which was there."""
        by_ofport, taken = {}, {}
        for stay in self._stays:
            by_ofport.setdefault(stay.ofport, []).append(stay)
        for deletion in self._ours:
            for stay in (stay for ofport in numbers_in(deletion.flow) for stay in by_ofport.get(ofport, ())):
                if stay.since <= deletion.written and deletion.moment <= stay.until:
                    taken.setdefault(stay, Fault(stay, f"robbed of {deletion.flow}", deletion.written, deletion.moment))
        return list(taken.values())

    def _was_changed_last_by_us(self, port_id, moment):
        since = max([moment - REACTION_SECONDS, *(at for at in self._happenings[port_id] if at <= moment)])
        recent = (each for each in self._changes if since <= each.end and each.start <= moment)
        return any(port_id in each.text for each in recent if each.what != "bundle")

    def _prompted(self, stay, moments):
        """A clean-up's change of a row made the agent unwire this port, or one that last had its number or its MAC."""
        latest = {each.port.id: each for each in self._stays if each.since <= max(moments)}.values()
        related = {each.port.id for each in latest if each.ofport == stay.ofport or {*each.macs} & {*stay.macs}}
        of_related = ((at, port_id) for at, port_id in self._unwirings if port_id in related)
        unwired = [each for each in of_related if any(abs(each[0] - at) <= DEFERRED_SECONDS for at in moments)]
        if stay.port.is_hybrid:  # That firewall does not say.
            unwired = [(min(moments), port_id) for port_id in related]
        return any(self._was_changed_last_by_us(port_id, at) for at, port_id in unwired)

    def before_the_mending(self, fault, noticed):
        """For one of the faults that outcome checks reported at their runs' ends. A run's ports are mended together."""
        ids = [each.stay.port.id for each in noticed if each.end == fault.end]
        own = (each for each in self._changes if each.what == "new-row" and any(port in each.text for port in ids))
        starts = [each.start - SLACK_SECONDS for each in own if fault.start <= each.start <= fault.end]
        return fault._replace(end=min([fault.end, *starts]))

    def is_harm(self, fault):
        stay, start, end = fault.stay, fault.start - SLACK_SECONDS, fault.end + SLACK_SECONDS
        moments = {each.moment for each in self._agents if start <= each.moment <= end and _names(each.flow, stay)}
        if moments:
            return self._prompted(stay, moments)
        near = [each for each in self._changes if each.start <= end and start <= each.end + REACH_OF_A_CHANGE_SECONDS]
        if fault.had_worked:
            return bool(near)
        since_it_came = (each for each in near if each.end >= fault.start and each.start <= fault.end)
        return any(_names(each.text, stay) or stay.port.id in each.text for each in since_it_came)
