"""Puts together what the hosts have said of a path's routers and services, and sums up each end as one hop."""

from typing import Iterator, List, Mapping, Sequence, Tuple

from .._base.text import listed
from .._results.route import METADATA, ROUTER, Leg, Route
from .._results.why import (
    BROKEN,
    FAILED,
    FILTERED,
    FINE,
    MTU,
    NO_ROUTE,
    NOT_CHECKED,
    TRACE,
    HostAnswer,
    LegOnHost,
    PathStep,
)

OnHost = Tuple[str, PathStep]
_WORST_FIRST = (BROKEN, FILTERED, NO_ROUTE, FAILED, NOT_CHECKED, FINE)


def _of_leg(leg: Leg, answers: Mapping[str, LegOnHost], unseen: Sequence[str]) -> Iterator[OnHost]:
    """A fault of one instance cuts nobody off while another does its work."""
    working = [host for host, each in answers.items() if each.step.state == FINE and not each.stands_by]
    standing_by = [host for host, each in answers.items() if each.step.state == FINE and each.stands_by]
    others = {host: each for host, each in answers.items() if each.step.state != FINE}
    for host, each in sorted(others.items(), key=lambda pair: pair[1].stands_by):
        is_spare = bool(working) and (each.stands_by or leg.name != ROUTER) and each.step.state == BROKEN
        yield host, each.step._replace(state=FAILED) if is_spare else each.step
    if working:
        remark = f"; it stands by on {listed(standing_by)}" if standing_by and leg.name == ROUTER else ""
        yield listed(working, 3), PathStep(leg.name, FINE, leg.text + remark)
    if leg.desertion and set(leg.desertion.hosts) <= set(unseen):
        yield "", leg.desertion.step
    elif unseen:
        yield "", PathStep(leg.name, NOT_CHECKED, f"{listed(unseen)} was not seen")
    elif not leg.hosts and leg.name != METADATA:
        yield (
            "",
            PathStep(
                leg.name, BROKEN if leg.name == ROUTER else NOT_CHECKED, f"Neutron has given {leg.subject} to no agent."
            ),
        )


def of_legs(route: Route, answers: Mapping[str, HostAnswer]) -> Iterator[OnHost]:
    seen = {answer.neutron_host for answer in answers.values()}
    for number, leg in enumerate(route.legs):
        own = {
            host: each
            for host, answer in sorted(answers.items())
            for each in answer.legs
            if each.leg == number and answer.neutron_host in leg.hosts
        }
        yield from _of_leg(leg, own, [host for host in leg.hosts if host not in seen])


def smallest_mtu(answers: Mapping[str, HostAnswer]) -> List[OnHost]:
    sizes = sorted((each, host) for host, answer in answers.items() for each in answer.mtus)
    return [
        (host, PathStep(MTU, FINE, f"the smallest on the path is {each.size}, of {each.where}"))
        for each, host in sizes[:1]
    ]


def summed_up(name: str, title: str, steps: Sequence[OnHost]) -> OnHost:
    """The steps of one port, as the worst of them or as their names."""
    host, worst = min(steps, key=lambda each: _WORST_FIRST.index(each[1].state))
    if worst.state == BROKEN:
        return host, worst._replace(name=name)
    checked, skipped = (
        listed((step.name for _host, step in steps if step.state == state), 9) for state in (FINE, NOT_CHECKED)
    )
    text = f"{title}: {checked.replace(TRACE, 'traces') or worst.text}" + (
        f" (not checked: {skipped})" if checked and skipped else ""
    )
    return steps[0][0], PathStep(name, FINE if checked and steps[0][0] else NOT_CHECKED, text)
