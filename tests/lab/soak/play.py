"""One seed on one host."""

import json
import re
import time
from collections import Counter, defaultdict
from typing import NamedTuple

from ..host import STATE_DIR
from ..serverless.host import LOG
from ..traffic import Traffic
from ..wiretap import PREFIX, Wiretap, numbers_in
from .blame import Blame, Fault
from .events import Events
from .guests import PAIR, Guests, Stay
from .traces import PAIR_IS_LOST, faults_of

EVENTS_PER_ROUND, EVENTS_PER_NIGHT = 16, 340
PING_SECONDS = 0.125
# From a deletion to the first lost ping. The datapath may keep the flow for max-revalidator, which is 0.5 s.
LAG_SECONDS = PING_SECONDS + 0.5
WATCHERS_SECONDS = 6  # It is given three times as long before anything counts as left.
ALARM_SECONDS = 10  # An alarm may come this long after the broken VM has left.
SETTLE_SECONDS = 1
FLAGS = ("--clean", "--min-row-age=0", "--rescue-seconds=0", "--looks-per-minute=600")


class Kind(NamedTuple):
    release: str
    firewall: str = "openvswitch"
    has_direct_egress: bool = False

    def __str__(self):
        return f"{self.release}, {self.firewall}" + (", direct egress" if self.has_direct_egress else "")


def _hurt_by(finding):
    """The names of the rows that an alarm calls broken."""
    return {each["port_name"] for each in finding["hurts"]} if finding["needs_action"] else set()


class Play:
    def __init__(self, host, command, kind, seed):
        self.host, self._command = host, command
        settings = {"securitygroup__firewall_driver": kind.firewall}
        settings["agent__explicitly_egress_direct"] = kind.has_direct_egress
        self._guests = Guests(host, kind.release, kind.firewall != "openvswitch", **settings)
        self._events, self.wiretap = Events(self._guests, seed), Wiretap(host, LOG)
        self.counts, self.history = Counter(), []
        self.faults, self.harm, self.false_alarms, self.missed = [], [], [], []
        self._worked_at, self._broken = {}, {}  # By stay, and by VM.
        self._happenings = defaultdict(list)  # By port id, when each of its events reached the switch.
        self._noticed = []  # The faults that an outcome check reported.
        self._rounds = []  # The start and the end of each, and the rows that the agent had to wire or unwire.

    def _note(self, text):
        self.history.append(f"{time.time():.2f} {text}")

    def _faults(self):
        return faults_of(self._events.live, self._guests.bystanders, self._traffic)

    def _judge(self, started):
        live, touched = self._events.live, self._events.touched
        at, found = time.time(), self._faults()
        if not found.keys().isdisjoint(touched):  # The agent may have heard of it late.
            self.host.wait_until_agent_is_idle()
            found = {**{vm: found[vm] for vm in found if vm not in touched}, **self._faults()}
        for vm in live:
            if vm in found and vm not in self._broken:
                since = started if vm in touched else self._worked_at[vm.stay]
                self.faults.append(Fault(vm.stay, found[vm], since, time.time(), had_worked=vm not in touched))
                self._note(self.faults[-1])
            elif vm in touched:
                self._traffic.watch(vm.stay.name, vm, self._guests.neighbours[vm.port.network], vm.is_closed)
            self._worked_at[vm.stay] = at
        self._broken = found

    def _miss_rows(self, since):
        robbed = self._guests.robbed_of_their_rows(self._events.live + self._events.stopped)
        self.harm += [Fault(vm.stay, "robbed of its row", since, time.time()) for vm in robbed]

    def _round(self, count):
        events, started = self._events, time.time()
        names = {vm: vm.stay.name for vm in events.live}
        happened = events.round(count, list(self._broken))
        self._broken = {}
        for vm in (vm for vm in events.touched if vm in names):
            self._traffic.forget(names[vm])
        changed_at = self._guests.carry_out()
        for vm in events.touched:
            self._happenings[vm.port.id].append(changed_at)
        for name, vm in happened:
            self.history.append(f"{started:.2f} {name} {vm.stay.name} {vm.port.mac} ofport {vm.stay.ofport}")
        self.counts.update(events=len(happened))
        self._miss_rows(started)
        self._judge(started)
        self._rounds.append((started, time.time(), {vm.port.device for vm in events.touched}))
        self._resume_if_halted()

    def _resume_if_halted(self):
        """The harm that halted it is judged with the other faults."""
        halted = self._watcher.state["halted"]
        if halted:
            self._note(f"the watcher halted: {halted}")
            self.counts.update(["halts"])
            assert self._command("watch", "--resume").status == 0

    def _audit(self):
        return self.host.audit(min_row_age=0, settle_seconds=SETTLE_SECONDS)

    def _hold_the_audit_against_the_traces(self, findings):
        broken = self._faults()
        rows = {vm.port.device for vm in broken}
        self.false_alarms += [f"{f['id']}: {f['reason']}" for f in findings if _hurt_by(f) and not _hurt_by(f) & rows]
        named = {row for each in findings if each["needs_action"] for row in (each["port_name"], *_hurt_by(each))}
        holders = {vm.port.device for vm in broken if vm.port.pairs}
        for vm, fault in broken.items():
            if named.isdisjoint(holders if fault == PAIR_IS_LOST else [vm.port.device]):
                self.missed.append(f"{vm.stay.name} at ofport {vm.stay.ofport} is {fault}")
        self.counts.update(audits=1, broken_at_an_audit=len(broken))

    def _count_what_the_night_left(self):
        """By the switch's own lists. Only its MAC ties a stopped VM to its flows, so it holds every such number's."""
        events = self._events
        ports = self.host.sh("ovs-ofctl -O OpenFlow13 dump-ports-desc br-int")
        waiting = self.host.vsctl("--bare", "--columns=external_ids", "find", "Interface", "ofport=-1")
        held = {stay.ofport for stay in self._guests.stays if stay.port.mac in waiting}
        in_use = {*map(int, re.findall(r"(?m)^ (\d+)\(", ports)), *held}
        left = numbers_in("\n".join(flow for flow in self.host.flows() if PAIR[1] not in flow)) - in_use
        dead_rows = len(waiting.split("\n\n")) - len(events.stopped) if waiting else 0
        self.counts.update(ofports_left_by_the_night=len(left), rows_held_by_the_night=dead_rows)
        if left:
            self._note(f"the night left the flows of {sorted(left)}: {json.dumps(self._audit()['findings'])}")

    def _night(self):
        """Events pause. What the watcher leaves is counted, and removed as a nightly job would."""
        paused = time.time()
        for _ in range(3):
            time.sleep(WATCHERS_SECONDS)
            self._resume_if_halted()
            audit = self._audit()
            left = audit["subjects"]["stale_ids"]
            if not left:
                break
        self._note(f"audit: {[(f['id'], f['reason_code']) for f in audit['findings'] if f['needs_action']]}")
        self.counts.update(left_by_the_watcher=len(left))
        self._hold_the_audit_against_the_traces(audit["findings"])
        if left:
            self._note("the watcher's record: " + self.host.sh(f"cat {STATE_DIR}/watcher-br-int.json"))
            started, cleaned = time.time(), self.host.clean(min_row_age=0, ovs_command_prefix=[PREFIX], fails=None)
            self._take_in({**cleaned, "observed_at": started, "time": time.time()})
        self._miss_rows(paused)
        self._count_what_the_night_left()

    def _stay_of(self, row, moment):
        stays = (stay for stay in reversed(self._guests.stays) if stay.port.device == row and stay.since <= moment)
        return next(stays, None)

    def _take_in(self, run):
        removed, start, end = run["removed"], run["observed_at"], run["time"]
        self.counts.update(cleanups=1, removed_flows=removed["flows"], removed_rows=removed["rows"])
        self.counts.update(rewired=len(run["rewired"]))
        self.history.append(f"{end:.2f} removed {removed['ids']}, rewired {run['rewired']}. {run.get('msg', '')}")
        for harm in run["harmed"]:
            stay = self._stay_of(harm["port_name"], end) or Stay("every VM", self.host.ports[0])
            self._noticed.append(Fault(stay, f"harmed, by the clean-up's own check ({harm['harm']})", start, end))
            self.faults.append(self._noticed[-1])

    def _judge_alarm(self, said):
        rows, moment = _hurt_by(said["finding"]), said["time"]
        recent = [each for each in self.faults if moment - ALARM_SECONDS <= each.stay.until and each.start <= moment]
        rewritten = (rows for start, end, rows in self._rounds if start <= moment <= end + SETTLE_SECONDS)
        if any(each.stay.port.device in rows for each in recent):
            self.counts.update(["true_alarms"])
        elif any(rows & each for each in rewritten):
            self.counts.update(["alarms_while_being_wired"])
        else:
            self.false_alarms.append(f"{moment:.2f} {said['text']}")

    def _judge_faults(self):
        """The outcome check has a port rewired that broke during its change, and 14.0.0 drops pings as it does so."""
        blame = Blame(self.wiretap, self._guests.stays, self._happenings)
        noticed = self._noticed
        mended = [fault for fault in noticed if not blame.is_harm(blame.before_the_mending(fault, noticed))]
        ours = [
            fault for fault in self.faults if fault not in mended and (fault in self._noticed or blame.is_harm(fault))
        ]
        self.counts.update(agents_own=len(self.faults) - len(ours))
        self.harm += blame.flows_taken()
        for fault in ours:
            if any(each.stay is fault.stay and each.start <= fault.start <= each.end for each in mended):
                self.counts.update(["interrupted_while_mended"])
            else:
                self.harm.append(fault)

    def _conclude(self, episodes):
        stays, said = {stay.name: stay for stay in self._guests.stays}, self._watcher.events
        for each in episodes:
            what = f"{each.fault} for {each.pings} pings"
            self.faults.append(Fault(stays[each.vm], what, each.start - LAG_SECONDS, each.start))
        for event in said:
            if event.get("changed"):
                self._take_in(event)
            else:
                self.history.append(f"{event['time']:.2f} {event['text']}")
        for event in said:
            if "finding" in event and _hurt_by(event["finding"]):
                self._judge_alarm(event)
        self._judge_faults()
        self.counts.update(self._events.counts, harm=len(self.harm))
        self.counts.update(false_alarms=len(self.false_alarms), missed=len(self.missed))
        self.history.sort()

    def run(self, events):
        flags = (*FLAGS, f"--settle-seconds={SETTLE_SECONDS}", f"--ovs-command-prefix={PREFIX}")
        self._guests.carry_out()
        with self.wiretap, Traffic(self.host, PING_SECONDS) as self._traffic:
            with self._command.watching(*flags) as self._watcher:
                while self.counts["events"] < events:
                    until = min(events, self.counts["events"] + EVENTS_PER_NIGHT)
                    while self.counts["events"] < until:
                        self._round(min(EVENTS_PER_ROUND, until - self.counts["events"]))
                    self._night()
            episodes = self._traffic.episodes()
            self.counts.update(pings=self._traffic.sent, traces=self._traffic.traced)
        self._conclude(episodes)
        return self

    def __str__(self):
        lists = {"HARM": self.harm, "FALSE ALARM": self.false_alarms, "MISSED": self.missed}
        lines = (f"    {title}: {each}" for title, own in lists.items() for each in own)
        return "\n".join([str(dict(sorted(self.counts.items()))), *lines])
