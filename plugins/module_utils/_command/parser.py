"""The command line, and its help."""

import argparse
from typing import Any, Sequence, Type

from .._base.errors import BadSetting
from .._base.secrecy import holds_credential
from .._base.text import nearest
from .._settings import groups
from .._settings.setting import Settings
from . import configuration, flags

VERSION = "1.2.0"
_STATUSES = """exit status:
  0  nothing needs action
  2  something needs action
  3  could not tell: a fault, a wrong flag, no Open vSwitch, or evidence that is cut"""
_EXAMPLES = {
    "audit": ["audit", "audit sosreport-hv1.tar.xz", "audit - < pasted.txt", "audit --only fa:16:3e:12:34:56 --json"],
    "why": ["why 192.0.2.35", "why web-1 --peer db-1 --protocol tcp --port 22", "why 192.0.2.35 sosreport-hv1.tar.xz"],
    "cleanup": ["cleanup --check --diff", "cleanup --only fa:16:3e:12:34:56 --note INC-42"],
    "resync": ["resync --check", "resync"],
    "restore": ["restore", "restore last", "restore last --only fa:16:3e:12:34:56"],
    "watch": ["watch", "watch --clean --textfile-dir /var/lib/node_exporter", "watch --resume"],
}
_PATH = "A sosreport or pasted text, read in place of this host. - is standard input."


class _Parser(argparse.ArgumentParser):
    def __init__(self, examples: Sequence[str], **keywords: Any) -> None:
        epilog = "\n".join(["examples:", *(f"  neutron-ovs {example}" for example in examples), "", _STATUSES])
        super().__init__(epilog=epilog, formatter_class=argparse.RawDescriptionHelpFormatter, **keywords)
        self.allow_abbrev = False  # A flag that is cut short must not be taken for another.

    def error(self, message: str) -> Any:
        """argparse would end with 2, which here means that something needs action."""
        raise BadSetting(f"{message}. See {self.prog} --help.")


def _job(
    jobs: "argparse._SubParsersAction[_Parser]", name: str, words: str, summary: str, *taken: Type[Settings]
) -> _Parser:
    prog, usage = f"neutron-ovs {name}", f"%(prog)s {words}[flags]"
    job = jobs.add_parser(name, prog=prog, usage=usage, help=summary, description=summary, examples=_EXAMPLES[name])
    job.add_argument("--json", action="store_true", help="Print the module's result.")
    job.add_argument("--config", default="", help=f"The settings that install left. Default: {configuration.PATH}.")
    if name in ("audit", "cleanup", "resync", "restore"):
        job.add_argument("--check", "--dry-run", action="store_true", help="Change nothing, and write nothing.")
    if name in ("cleanup", "restore"):
        job.add_argument("--diff", action="store_true", help="Show each flow and row.")
    flags.add(job, *taken)
    job.set_defaults(job=name)
    return job


def build() -> argparse.ArgumentParser:
    parser = _Parser(
        [examples[0] for examples in _EXAMPLES.values()],
        prog="neutron-ovs",
        description="Finds and removes what Neutron's Open vSwitch agent has left behind on this host.",
    )
    parser.add_argument("--version", action="version", version=f"neutron-ovs {VERSION}")
    parser.set_defaults(job="", check=False, diff=False)
    jobs = parser.add_subparsers(title="jobs", metavar="JOB")
    live_or_recorded = (groups.SurveySettings, groups.SosreportSettings)
    audit = _job(jobs, "audit", "[PATH] ", "Say what is stale or broken.", *live_or_recorded)
    audit.add_argument("bare_path", nargs="?", metavar="PATH", help=_PATH)
    audit.add_argument("--strict", action="store_true", help="End with 3, not 0, if something was not checked.")
    why = _job(jobs, "why", "VM [PATH] ", "Say why a VM cannot be reached.", groups.WhySettings)
    why.add_argument("bare_vm", nargs="?", metavar="VM", help="An instance id or name, port id, tap, MAC or IP.")
    why.add_argument("bare_path", nargs="?", metavar="PATH", help=_PATH)
    _job(jobs, "cleanup", "", "Remove what is stale, with a journal.", groups.CleanupSettings)
    _job(jobs, "resync", "", "Restart the agent, with checks, if only that cures a finding.", groups.ResyncSettings)
    restore = _job(jobs, "restore", "[RUN] ", "Undo a clean-up, or list those that can be undone.", groups.UndoSettings)
    restore.add_argument("bare_run_id", nargs="?", metavar="RUN", help="A run's id, or last.")
    _job(jobs, "watch", "", "Keep looking at this host, and report or remove what leaks.", groups.WatchCommandSettings)
    return parser


def parse(words: Sequence[str]) -> argparse.Namespace:
    """argparse leaves over a bare word that follows a flag, if another bare word came before."""
    parser = build()
    arguments, rest = parser.parse_known_args(words)
    if len(rest) == 1 and getattr(arguments, "bare_path", "") is None and (rest[0] == "-" or rest[0][:1] != "-"):
        arguments.bare_path = rest.pop()
    if rest:
        known = [flags.spelt(name) for name in vars(arguments) if not name.startswith("bare_")]
        meant = nearest(rest[0].partition("=")[0], known)
        hint = f"Did you mean {meant}?" if meant else f"See neutron-ovs {arguments.job} --help."
        word = "A word with a password" if holds_credential(rest[0]) else rest[0]
        raise BadSetting(f"{word} is not understood here. {hint}")
    if not arguments.job:
        parser.error(f"Give a job: {', '.join(_EXAMPLES)}")
    for name in ("path", "vm", "run_id"):
        bare = getattr(arguments, f"bare_{name}", None)
        if bare is not None:
            setattr(arguments, name, [*(getattr(arguments, name) or ()), bare])
    return arguments
