"""`make generate`: writes the roles' defaults and specs and the table of variables from the declared settings."""

import json
import re

import yaml

from ansible_collections.fleetops.neutron_ovs.plugins.plugin_utils._run.groups import PlaySettings
from ansible_collections.fleetops.neutron_ovs.plugins.plugin_utils._run.roles import PREFIX, ROLES
from lab.shell import REPO

HEAD = "---\n# Written by `make generate`. The settings are declared in plugins/.\n"
DESCRIPTION = ["Most options have a twin that starts with C(neutron_ovs_), which is the one to set in an inventory."]
MANUAL = REPO / "docs/variables.md"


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


def manual():
    shared = {PREFIX + name: setting for name, setting in PlaySettings.declared().items()}
    for role in ROLES.values():
        for each in role.variables.values():
            shared.setdefault(each.shared, each.setting)
    rows = "".join(table_row(name, setting) for name, setting in shared.items() if name)
    head = "| Variable | Default | Meaning |\n|---|---|---|\n"
    return re.sub(re.escape(head) + r"(\|.*\n)*", lambda _found: head + rows, MANUAL.read_text())


def generated():
    files = {MANUAL: manual()}
    for name, role in ROLES.items():
        files[REPO / "roles" / name / "defaults/main.yml"] = defaults(role)
        files[REPO / "roles" / name / "meta/argument_specs.yml"] = argument_specs(role)
    return files


if __name__ == "__main__":
    for path, text in generated().items():
        path.write_text(text)
