"""`make generate`: writes the roles' defaults and specs, and the parts of the manual that repeat the code."""

import importlib
import json
import re
import string
import textwrap

import yaml

from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._findings.finding import Reason
from ansible_collections.fleetops.neutron_ovs.plugins.plugin_utils._run.groups import PlaySettings
from ansible_collections.fleetops.neutron_ovs.plugins.plugin_utils._run.roles import PREFIX, ROLES
from lab.modules import COLLECTION
from lab.shell import REPO

HEAD = "---\n# Written by `make generate`. The settings are declared in plugins/.\n"
DESCRIPTION = ["Most options have a twin that starts with C(neutron_ovs_), which is the one to set in an inventory."]
VARIABLES_PAGE, REASONS_PAGE = REPO / "docs/variables.md", REPO / "docs/reasons.md"
# A page says where each variable or reason goes, by a row or a heading with its name. The rest is filled in.
VARIABLE_ROW = re.compile(rf"(?m)^\| `({PREFIX}\w+)` \|.*\n")
REASON_HEAD = re.compile(r"(?m)^### (\w+)\n\n(?:(?:>.*\n)+\n)?")


class Indented(yaml.SafeDumper):
    def increase_indent(self, flow=False, indentless=False):
        return super().increase_indent(flow, False)

    def ignore_aliases(self, data):
        return True


def defaults(role):
    return HEAD + "".join(f"{each.name}: {json.dumps(each.default)}\n" for each in role.variables.values())


def example(role):
    return re.search(r"(?s)```yaml\n(.*?)```", (REPO / "roles" / role.name / "README.md").read_text()).group(1)


def argument_specs(role):
    options = {}
    for each in role.variables.values():
        spec = {key: value for key, value in each.setting.spec().items() if key != "required"}
        spec.setdefault("default", each.setting.default)
        shared = [f"The variable C({each.shared}) sets it for every role."] if each.shared else []
        # As a path, it would be expanded on the controller.
        options[each.name] = {
            "description": [each.setting.description[0], *shared],
            **{key: "str" if value == "path" else value for key, value in spec.items()},
        }
    document = {
        "argument_specs": {
            "main": {
                "short_description": role.summary,
                "description": DESCRIPTION,
                "examples": example(role),
                "options": options,
            }
        }
    }
    return HEAD + yaml.dump(document, Dumper=Indented, sort_keys=False, width=150)


def table_row(name, setting):
    default = setting.default
    shown = ", ".join(default) if isinstance(default, list) else json.dumps(default).strip('"')
    choices = ", ".join(f"`{choice}`" for choice in setting.choices)
    takes = f" {'Any' if setting.type == 'list' else 'One'} of {choices}." if choices else ""
    return f"| `{name}` | {shown and f'`{shown}`'} | {setting.description[0]}{takes} |\n"


def variables():
    shared = {PREFIX + name: setting for name, setting in PlaySettings.declared().items()}
    for role in ROLES.values():
        for each in role.variables.values():
            if each.shared:
                shared.setdefault(each.shared, each.setting)
    return shared


def reasons():
    """By code, each reason and the name of its kind. A reason that several kinds share has None."""
    found = {}
    paths = sorted(REPO.glob("plugins/module_utils/**/*.py"), key=lambda path: path.parent.name == "_kinds")
    for path in paths:
        module = importlib.import_module(".".join([COLLECTION, *path.relative_to(REPO).with_suffix("").parts]))
        kind = module.KIND.name if hasattr(module, "KIND") else None
        for each in vars(module).values():
            if isinstance(each, Reason):
                found.setdefault(each.code, (each, kind))
    return found


def in_capitals(template):
    pieces = string.Formatter().parse(template)
    return "".join(text + (name or "").upper() for text, name, _format, _conversion in pieces)


def reason_head(reason, kind):
    action = "Needs action" if reason.needs_action else "Needs no action"
    of_kind = f"Kind `{kind}`" if kind else "Several kinds"
    lines = [f"{of_kind}. Verdict `{reason.verdict}`. {action}.", "", *textwrap.wrap(in_capitals(reason.text), 120)]
    if reason.cure:
        names = re.findall(r"\{(\w+)\}", reason.cure.text)
        lines += ["", f"Cure: `{reason.cure.filled(**{name: name.upper() for name in names}).text}`"]
    return f"### {reason.code}\n\n" + "".join(f"> {line}".rstrip() + "\n" for line in lines) + "\n"


def filled_in(page, pattern, parts):
    return pattern.sub(lambda found: parts.get(found[1], found[0]), page.read_text())


def generated():
    rows = {name: table_row(name, setting) for name, setting in variables().items()}
    heads = {code: reason_head(reason, kind) for code, (reason, kind) in reasons().items()}
    files = {
        VARIABLES_PAGE: filled_in(VARIABLES_PAGE, VARIABLE_ROW, rows),
        REASONS_PAGE: filled_in(REASONS_PAGE, REASON_HEAD, heads),
    }
    for name, role in ROLES.items():
        files[REPO / "roles" / name / "defaults/main.yml"] = defaults(role)
        files[REPO / "roles" / name / "meta/argument_specs.yml"] = argument_specs(role)
    return files


if __name__ == "__main__":
    for path, text in generated().items():
        path.write_text(text)
