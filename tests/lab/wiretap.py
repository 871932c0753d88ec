"""Who took a VM's flows: the switch's own log of deletions, beside all that the clean-ups sent to the switch."""

import re
from datetime import UTC, datetime
from typing import NamedTuple

from .shell import wait_for

FOLDER = "/tmp/wiretap"
PREFIX = f"{FOLDER}/prefix"
# The agent reacts to a changed row within its polling interval.
REACH_OF_A_CHANGE_SECONDS = 3
# The log is stamped as it is read, and a ping as it is sent.
SLACK_SECONDS = 0.5

_PREFIX = f"""#!/bin/sh
case "$*" in
    *--bundle*) what=bundle ;;
    *'"op":"insert"'*) what=new-row ;;
    *'"op":"update"'* | *'"op":"mutate"'* | *'"op":"delete"'*) what=removal ;;
    *) exec "$@" ;;
esac
start=$(date +%s.%N); cat > {FOLDER}/input-$start
"$@" < {FOLDER}/input-$start > {FOLDER}/output-$start; status=$?; cat {FOLDER}/output-$start
[ $status = 0 ] && ! grep -q '"error":"' {FOLDER}/output-$start || what=refused
grep -q '"count":0' {FOLDER}/output-$start && ! grep -q '"count":[1-9]' {FOLDER}/output-$start && what=refused
echo $start $(date +%s.%N) $what $(cat {FOLDER}/input-$start) "$*" > {FOLDER}/sent-$start
exit $status
"""
_NUMBERS = re.compile(r"(?:reg5=|in_port=|output:)(0x[0-9a-f]+|[0-9]+)\b(?!/)|(0x\w+)->(?:reg5|NXM_NX_REG5)")
_FLOW = re.compile(r" event=(\w+) .*?table=(\d+) .*?cookie=\w+ ?(\S*?)(?: actions=.*)?$")
_DELETE = re.compile(r"delete_strict \S*table=(\d+),priority=\d+,?(\S*)")
_STAMP = re.compile(r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d\.\d+")


def numbers_in(flows):
    return {int(a or b, 0) for a, b in _NUMBERS.findall(flows)}


def _moment(line):
    return datetime.fromisoformat(_STAMP.match(line)[0]).replace(tzinfo=UTC).timestamp()


class Sent(NamedTuple):
    start: float
    end: float
    what: str
    text: str


class Deletion(NamedTuple):
    moment: float
    flow: str
    key: tuple  # Its table and its match.
    written: float  # 0 if that was before the wiretap.


class Wiretap:
    """Clean-ups must run their tools behind PREFIX."""

    def __init__(self, host, agents_log="/var/log/neutron/*.log"):
        self.host, self._agents_log = host, agents_log
        self.deletions, self.sent, self.port_updates, self.unwirings = [], [], [], []

    def __enter__(self):
        self.host.sh(f"rm -rf {FOLDER}")
        self.host.write(PREFIX, _PREFIX, "755")
        monitor = f"nice -n -10 ovs-ofctl --no-names --timestamp --unixctl={FOLDER}/ctl monitor br-int 'watch:!initial'"
        self._pid = self.host.sh(f"setsid {monitor} </dev/null >{FOLDER}/deletions 2>&1 & echo $!").strip()
        wait_for("the flow monitor", lambda: self.host.succeeds(f"test -S {FOLDER}/ctl"))
        return self

    def __exit__(self, *_error):
        log = self.host.sh(f"cat {FOLDER}/deletions; kill {self._pid}")  # Fails if the monitor has missed some.
        written = {}
        for line in log.splitlines():
            if _STAMP.match(line):
                moment = _moment(line)
            elif found := _FLOW.match(line):
                key = found.group(2, 3)
                if found[1] == "DELETED":
                    self.deletions.append(Deletion(moment, line, key, written.pop(key, 0)))
                else:
                    written[key] = moment
        for line in self.host.sh(f"cat {FOLDER}/sent-*", check=False).splitlines():
            start, end, what, text = f"{line} ".split(" ", 3)
            self.sent.append(Sent(float(start), float(end), what, text))
        for line in self.host.sh(f"grep -h ' updated. Details' {self._agents_log}", check=False).splitlines():
            self.port_updates.append((_moment(line), re.search(r"Port (\S+) updated", line)[1]))
        for line in self.host.sh(f"grep -h ' Unwired ' {self._agents_log}", check=False).splitlines():
            self.unwirings.append((_moment(line), line.split()[-1]))  # Only an agent with no server logs these.

    def __str__(self):
        every = self.deletions + self.sent + self.port_updates + self.unwirings
        return "\n".join(sorted(" ".join(map(str, each)) for each in every))

    def deletions_by_source(self):
        """Those that a clean-up's bundle asked for just then, and the others, which are the agent's."""
        asked, ours, agents = {}, [], []
        for bundle in (each for each in self.sent if each.what == "bundle"):
            for key in _DELETE.findall(bundle.text):
                asked.setdefault(key, []).append(bundle)
        for deletion in self.deletions:
            bundles = asked.get(deletion.key, [])
            bundle = next((s for s in bundles if s.start <= deletion.moment <= s.end + SLACK_SECONDS), None)
            (ours if bundle else agents).append(deletion)
            if bundle:  # It deletes a flow once. The agent may write it again and delete it within the slack.
                bundles.remove(bundle)
        return ours, agents

    def shows_the_agent_did_it(self, ofport, mac, port_id, start, end):
        """The VM's flows were deleted in this span, but by no clean-up, and none had prompted the agent."""

        def names_it(text):
            return ofport in numbers_in(text) or mac in text

        def was_ours(moment):
            return any(s.start <= moment <= s.end + SLACK_SECONDS and names_it(s.text) for s in self.sent)

        span = (start - SLACK_SECONDS, end + SLACK_SECONDS)
        moments = {each.moment for each in self.deletions if span[0] <= each.moment <= span[1] and names_it(each.flow)}
        return bool(moments) and not self._prompted(port_id, min(moments)) and not any(map(was_ours, moments))

    def _prompted(self, port_id, moment):
        """The 14.0.0 agent deletes and rewrites a port's flows at each update of that port, which no removal causes."""
        is_an_update = any(port == port_id and 0 <= moment - at <= SLACK_SECONDS for at, port in self.port_updates)
        prompts = ["new-row"] if is_an_update else ["new-row", "removal"]
        return any(s.what in prompts and s.start <= moment <= s.end + REACH_OF_A_CHANGE_SECONDS for s in self.sent)
