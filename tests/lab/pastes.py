"""Terminal sessions made from the recorded hosts, the ways in which people damage them, and what must hold then."""

import functools
import html
import random
import re
import textwrap
from typing import NamedTuple

from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._audit import result
from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._base.errors import Failure
from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._base.json_form import to_json
from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._settings.groups import SosreportSettings

from . import recordings
from .field import FIELD
from .recordings import survey_sosreport
from .sosreports import RECORDED

SMALL_HOSTS = [
    RECORDED,
    *(recordings.FOLDER / name for name in ("neutron29-hybrid-leaked", "neutron29-hybrid-whole")),
    *(FIELD / name for name in ("container-port", "dead-tunnel", "lost-tunnel-flow", "unplugged-vm", "wiped-bridge")),
]
ALL_HOSTS = sorted(
    {
        *SMALL_HOSTS,
        *(path for path in [*recordings.FOLDER.iterdir(), *FIELD.iterdir()] if any(path.rglob("*ports-desc*"))),
    }
)
PROMPTS = ["root@hv1:~# ", "[root@hv1 ~]# ", "[root@hv1 ~]#", "# ", "#", "$", "$ sudo ", "(venv) [ops@hv1 ~]$ sudo "]
WIDTHS = [72, 80, 100, 120, 132, 160]
INCOMPLETE = {"cut_dump", "incomplete_report"}


class Step(NamedTuple):
    command: str
    output: list


def _lines(host, pattern):
    paths = sorted(host.rglob(pattern))
    return paths[0].read_text().splitlines() if paths else []


def _dump(host, bridge, has_names, has_statistics):
    lines = _lines(host, f"*dump-flows_{bridge}")
    if has_names:
        names = dict(re.findall(r"(?m)^ (\d+)\((.*)\): ", "\n".join(_lines(host, f"*ports-desc_{bridge}"))))
        lines = [
            re.sub(r"(in_port=|output:)(\d+)", lambda m: f'{m[1]}"{names[m[2]]}"' if m[2] in names else m[0], line)
            for line in lines
            if "_FLOW reply" not in line
        ]
    if not has_statistics:
        lines = [" " + recordings.bare(line) for line in lines if "_FLOW reply" not in line]
    return Step(f"ovs-ofctl {'' if has_statistics else '--no-stats '}dump-flows {bridge}", lines)


@functools.cache
def session(host, has_names=True, has_statistics=True, has_more=False):
    """What an operator would type on that host, and see."""
    bridges = {path.name.rpartition("_")[2] for path in host.rglob("*ports-desc_*")}
    bridges = sorted(bridges, key=lambda name: (name != "br-int", name))
    steps = [Step("ovs-vsctl show", _lines(host, "ovs-vsctl*_show"))]
    for bridge in (bridge for bridge in bridges if _lines(host, f"*dump-flows_{bridge}")):
        if not has_names:
            steps.append(Step(f"ovs-ofctl dump-ports-desc {bridge}", _lines(host, f"*ports-desc_{bridge}")))
        steps.append(_dump(host, bridge, has_names, has_statistics))
    if has_more:
        others = {
            "ovs-vsctl list Interface": "*list_interface",
            "virsh list --all": "virsh*list*",
            "ip -d address": "ip_*",
        }
        steps += [Step(command, _lines(host, pattern)) for command, pattern in others.items() if _lines(host, pattern)]
        steps += [
            Step(f"virsh dumpxml {xml.stem}", xml.read_text().splitlines()) for xml in sorted(host.rglob("*.xml"))
        ]
    return tuple(steps)


def typed(steps, prompt=PROMPTS[0]):
    return [line for step in steps for line in [prompt + step.command, *step.output]] + [prompt.removesuffix("sudo ")]


def _one(chance, steps, word, change):
    """Changes one of the steps whose command has this word and that printed something."""
    fitting = [index for index, step in enumerate(steps) if word in step.command and step.output]
    index = chance.choice(fitting) if fitting else None
    return [new for place, step in enumerate(steps) for new in (change(step) if place == index else [step])]


def with_an_ending(chance, steps):
    ending = chance.choice([" 2>&1", " 2>/dev/null", " # on the bad host", " | less", " | cat", " 2>&1 | tee out.txt"])
    return _one(chance, steps, "ovs-", lambda step: [step._replace(command=step.command + ending)])


def through_a_file(chance, steps):
    name = f"/tmp/out{chance.randrange(1000)}"
    return _one(chance, steps, "ovs-", lambda s: [Step(f"{s.command} > {name}", []), Step(f"cat {name}", s.output)])


def with_a_remark(chance, steps):
    def remarked(step):
        lines, index = list(step.output), chance.randrange(len(step.output))
        lines[index] += chance.choice([" # why", " <-- this one"]) if "actions=" in lines[index] else ""
        return [step._replace(output=lines)]

    return _one(chance, steps, "dump-flows", remarked)


def three_on_a_line(chance, steps):
    if any(not step.output or "#" in step.command for step in steps[:3]):
        return steps
    command = chance.choice(["; ", " && ", ";"]).join(step.command for step in steps[:3])
    return [Step(command, [line for step in steps[:3] for line in step.output]), *steps[3:]]


def left_in_the_pager(chance, steps):
    ending = chance.choice([" | less", " > flows.txt"])
    return _one(chance, steps, "ovs-", lambda step: [Step(step.command + ending, [])])


def without_a_command(chance, steps):
    return _one(chance, steps, "", lambda _step: [])


def _in_part(chance, lines, has_dots):
    start, end = sorted(chance.sample(range(len(lines) + 1), 2))
    dots = [chance.choice(["...", "[...]", "  <snip>", "\u2026"])] if has_dots else []
    forms = [lines[:end] + dots, dots + lines[start:], dots + lines[start:end] + dots]
    return chance.choice([*forms, lines[:start] + dots + lines[end:]] if has_dots else forms)


def with_lines_left_out(chance, steps):
    return _one(chance, steps, "", lambda step: [step._replace(output=_in_part(chance, step.output, True))])


def with_a_list_cut(chance, steps):
    word = chance.choice(["vsctl show", "vsctl show", "ports-desc", "virsh list", "list Interface"])
    return _one(chance, steps, word, lambda step: [step._replace(output=_in_part(chance, step.output, False))])


def with_one_bridge_kept(chance, steps):
    def kept(step):
        first, *bridges = re.split(r"\n(?= +Bridge | +ovs_version)", "\n".join(step.output))
        own = [part for part in bridges if re.match(r' +(Bridge "?br-int|ovs_version)', part)]
        return [step._replace(output="\n".join(chance.choice([own, [first, *own]])).splitlines())]

    return _one(chance, steps, "vsctl show", kept)


def cut_by_less(chance, steps):
    width, mark = chance.choice(WIDTHS), chance.choice(["", ">"])

    def chopped(step):
        lines = [line[: width - len(mark)] + mark if line[width:] else line for line in step.output]
        return [Step(step.command + " | less -S", lines)]

    return _one(chance, steps, "ovs-", chopped)


def wrapped_at_a_column(chance, lines):
    width, trim = chance.choice(WIDTHS), chance.choice([str, str.rstrip])
    return [trim(line[start : start + width]) for line in lines for start in range(0, len(line) or 1, width)]


def wrapped_at_spaces(chance, lines):
    options = {"subsequent_indent": chance.choice(["", "    "]), "break_long_words": chance.choice([True, False])}
    wrapper = textwrap.TextWrapper(chance.choice(WIDTHS), break_on_hyphens=chance.choice([True, False]), **options)
    return [piece for line in lines for piece in wrapper.wrap(line) or [""]]


def folded(chance, lines):
    """As by `fold -s`, which breaks after the last space that fits, or else at the column."""
    width = chance.choice(WIDTHS)
    piece = re.compile(f".{{1,{width}}}$|.{{0,{width - 1}}} |.{{{width}}}")
    return [each for line in lines for each in piece.findall(line) or [""]]


def indented(chance, lines):
    margin = chance.choice(["    ", "\t", "  ", "> ", "> > ", ">"])
    return [margin + line for line in lines]


def escaped(chance, lines):
    quote = chance.choice([True, False])
    return [html.escape(line, quote) for line in lines]


def in_a_mail(_chance, lines):
    return ["Hello,", "", "this is what I see on hv1:", "```", *lines, "```", "Thanks"]


# In the order in which they happen.
LOSSY = [left_in_the_pager, without_a_command, cut_by_less, with_one_bridge_kept, with_a_list_cut, with_lines_left_out]
OF_COMMANDS = [with_a_remark, through_a_file, with_an_ending, three_on_a_line]
WRAPS = [wrapped_at_a_column, wrapped_at_spaces, folded]
OF_TEXT = [indented, escaped, in_a_mail]


def audited(path, lines):
    """The module's result, or its message if it refuses."""
    path.write_text("".join(line + "\n" for line in lines))
    chosen = SosreportSettings({"path": str(path)})
    try:
        survey, notes = survey_sosreport(chosen)
    except Failure as refusal:
        return str(refusal)
    return to_json(result.report(survey, chosen, notes))


def _verdicts(answer):
    keys = ("reason_code", "port_name", "macs", "flow_count", "hurts")
    return sorted(str([finding[key] for key in keys]) for finding in answer["findings"])


def _blamed(answer):
    findings = answer["findings"]
    ports = [*findings, *(port for finding in findings for port in finding["hurts"])]
    return {*(port["port_name"] for port in ports), *(mac for finding in findings for mac in finding["macs"])} - {None}


@functools.cache
def _clean(path, *form):
    return audited(path, typed(session(*form)))


def check(seed, hosts, path):
    """Damages one paste. The answer is the clean one's, or names what is missing, and blames nothing more."""
    chance = random.Random(seed)
    form = (chance.choice(hosts), chance.random() < 0.6, chance.random() < 0.8, chance.random() < 0.3)
    steps, clean = session(*form), _clean(path, *form)
    losses = [damage for damage in LOSSY if chance.random() < 0.15]
    for damage in losses + [damage for damage in OF_COMMANDS if chance.random() < 0.3]:
        steps = damage(chance, steps)
    lines = typed(steps, chance.choice(PROMPTS))
    changes = chance.sample(WRAPS, chance.randrange(2)) + [each for each in OF_TEXT if chance.random() < 0.3]
    for damage in chance.sample(changes, len(changes)):
        lines = damage(chance, lines)

    answer, story = audited(path, lines), f"seed {seed}, {form}, {[damage.__name__ for damage in losses + changes]}"

    if isinstance(answer, str):
        assert losses and re.search("has no (flows|list of the ports)|nothing lists the numbers", answer), (
            story,
            answer,
        )
        return
    codes = {finding["reason_code"] for finding in answer["findings"]}
    assert _blamed(answer) <= _blamed(clean), (story, answer["findings"])
    if _verdicts(answer) != _verdicts(clean):
        # In XML, nothing shows whether a line was broken at a space.
        assert losses or any("XML is damaged" in gap for gap in answer["not_checked"]), (story, answer["findings"])
        assert codes & INCOMPLETE or set(answer["not_checked"]) - set(clean["not_checked"]), (story, answer["findings"])
    alarms = {finding["kind"] for finding in answer["findings"] if finding["reason_code"] not in INCOMPLETE}
    assert alarms <= {finding["kind"] for finding in clean["findings"]}, (story, answer["findings"])
