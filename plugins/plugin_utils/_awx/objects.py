"""The options of each awx.awx module that the set-up calls. What the operator named is given by its id."""

import json
from typing import Callable, List, Optional

import yaml

from ...module_utils._base.errors import BadSetting
from ...module_utils._base.json_form import Json
from .._report.artifacts import PROPOSAL, SUMMARY
from .._run.fleet import SLICE
from .setup_settings import AWX, SetupSettings
from .templates import APPROVAL_SECONDS, NIGHT, RESYNC, RESYNC_TEMPLATES, TEMPLATES, Template

Ask = Callable[..., List[Json]]

NEVER_DROPPED = ("neutron_ovs_spare", "neutron_ovs_accepted", "neutron_ovs_only", "neutron_ovs_hosts")
_EDGES = ("always", "success", "failure")
# AWX's own messages hold every extra variable, and so each host's artifact.
_ALERT = f"job.name ~ ' ' ~ job.status ~ '.\\n' ~ job.artifacts.get('{SUMMARY}', 'It left no summary.') ~ '\\n' ~ url"
_OFFER = f"job.artifacts.get('{PROPOSAL}', {{}}).get('lines', []) | join('\\n') ~ '\\n' ~ url"


def _message(text: str, kind: str) -> Json:
    whole = f"{{{{ {text} }}}}"
    if kind in ("webhook", "awssns"):
        as_json = f"{{{{ ({text}) | tojson }}}}"
        return {"body": '{"text": ' + as_json + ', "id": {{ job.id }}, "status": "{{ job.status }}"}'}
    if kind in ("email", "pagerduty"):
        return {"message": "{{ job.name }} #{{ job.id }} {{ job.status }}", "body": whole}
    return {"message": f"{{{{ ({text}).splitlines() | join(' ') }}}}"}


class Objects:
    def __init__(self, settings: SetupSettings, ask: Ask) -> None:
        self._settings, self._ask = settings, ask
        self.missing: List[str] = []
        found = ask("organizations", name=settings.organization)
        if not found:
            raise BadSetting(f"AWX has no organization {settings.organization}. Correct {AWX}organization.")
        self._organization = found[0]["id"]
        self._shared = {"organization": settings.organization}
        self._lookup = {"lookup_organization": settings.organization}
        # AWX looks these names up across all organizations.
        namesakes = ask("execution_environments", name=settings.name)
        taken = any(each["organization"] != self._organization for each in namesakes)
        apart = f"{settings.name} ({settings.organization})"
        self._unique = apart if taken or ask("execution_environments", name=apart) else settings.name

    def _named(self, name: str) -> str:
        return f"{self._settings.name}: {name}"

    def _given(self, kind: str, name: str, setting: str) -> Json:
        found = self._ask(kind, name=name) or (self._ask(kind, id=name) if name.isdigit() else [])
        found = [each for each in found if each["organization"] == self._organization] or found
        if len(found) != 1:
            raise BadSetting(f"AWX has {len(found)} {kind} named {name}. Correct {AWX}{setting}, or give the id.")
        return found[0]

    def _credential(self, option: str, setting: str) -> Json:
        name = self._settings.values[setting]
        return {option: str(self._given("credentials", name, setting)["id"])} if name else {}

    def _present(self, kind: str, name: str) -> Optional[Json]:
        found = self._ask(kind, name=name, organization=self._organization)
        self.missing += [] if found else [f"{kind[:-1].replace('_', ' ')} {name}"]
        return found[0] if found else None

    def _notification(self, original: Json) -> Json:
        name, kind = f"{self._unique}: {original['name']}", original["notification_type"]
        copy = self._present("notification_templates", name)
        source = {} if copy else {"copy_from": str(original["id"])}
        # AWX keeps what an update leaves out, and a rehearsal would count that as a change.
        messages = dict((copy or {}).get("messages") or {})
        for event, text in (("error", _ALERT), ("success", _OFFER)):
            messages[event] = {**(messages.get(event) or {}), **_message(text, kind)}
        return {"name": name, **self._shared, **source, "messages": messages}

    def _job_template(self, template: Template, common: Json, notifications: List[str]) -> Json:
        name, extra_vars = self._named(template.name), {**template.extra_vars, **(self._settings.extra_vars or {})}
        before = yaml.safe_load((self._present("job_templates", name) or {}).get("extra_vars") or "{}") or {}
        for key in (key for key in NEVER_DROPPED if before.get(key) and key not in extra_vars):
            raise BadSetting(
                f"The template {name} has {key}: {json.dumps(before[key], default=str)}, which this set-up would drop. "
                f"Nothing was changed. Put it into {AWX}extra_vars, or take it out of the template."
            )
        survey = {"name": template.name, "description": "", "spec": list(template.survey)}
        return {
            **common,
            "name": name,
            "playbook": f"playbooks/{template.playbook}.yml",
            "job_slice_count": self._settings.slices if template.sliced else 1,
            "ask_limit_on_launch": template.by_hand,
            "ask_job_type_on_launch": template.by_hand,
            "extra_vars": template.extra_vars,  # The task adds the operator's, which may be secret.
            "survey_enabled": bool(template.survey),
            **({"survey_spec": survey} if template.survey else {}),
            # With none named, those that were attached by hand stay.
            **{
                f"notification_templates_{event}": notifications if event == template.notifies_on else []
                for event in ("error", "success")
                if notifications
            },
        }

    def _nodes(self, workflow: str) -> List[Json]:
        """First the nodes, then their edges. With both in one call, the approval always counts as changed."""
        night = [*NIGHT, *(RESYNC if self._settings.propose_resync else ())]
        nodes, edges, known = [], [], {node.identifier for node in night}
        for node in night:
            own = {"identifier": node.identifier, "workflow_job_template": workflow, **self._shared}
            approval = {"name": self._named(node.template), "description": node.approves, "timeout": APPROVAL_SECONDS}
            runs = {"unified_job_template": self._named(node.template), **self._lookup}
            nodes.append({**own, **({"approval_node": approval} if node.approves else runs)})
            edges.append(
                {**own, **{f"{edge}_nodes": sorted({node.followers.get(edge, "")} & known) for edge in _EDGES}}
            )
        # Left from an earlier set-up, they would start each night by themselves.
        unwanted = (node for node in RESYNC if node.identifier not in known)
        own = {"workflow_job_template": workflow, **self._shared, "state": "absent"}
        nodes += [{"identifier": node.identifier, **own} for node in unwanted]
        return nodes + edges

    def _roles(self, workflow: str) -> List[Json]:
        settings = self._settings
        who = {"users": settings.approvers, "teams": settings.approver_teams, **self._lookup}
        readable = list(
            map(self._named, ["review", "propose", *(["propose a resync"] if settings.propose_resync else [])])
        )
        roles = [{"role": "approval", "workflows": [workflow]}, {"role": "read", "job_templates": readable}]
        return [{**who, **role} for role in roles] if settings.approvers or settings.approver_teams else []

    def options(self) -> Json:
        settings, workflow = self._settings, self._named("nightly")
        for kind, name in (("execution_environments", self._unique), ("projects", settings.name)):
            self._present(kind, name)
        originals = [self._given("notification_templates", name, "notifications") for name in settings.notifications]
        copies = [self._notification(original) for original in originals]
        common = {
            **self._shared,
            "project": settings.name,
            "inventory": str(self._given("inventories", settings.inventory, "inventory")["id"]),
            "credentials": [
                str(self._given("credentials", name, "credentials")["id"]) for name in settings.credentials
            ],
            "execution_environment": self._unique,
            "forks": settings.forks,
        }
        wanted = [*TEMPLATES, *(RESYNC_TEMPLATES if settings.propose_resync else ())]
        templates = [self._job_template(each, common, [copy["name"] for copy in copies]) for each in wanted]
        self._present("workflow_job_templates", workflow)
        approvals = {"notification_templates_approvals": [str(each["id"]) for each in originals]} if originals else {}
        return {
            "execution_environment": {
                **self._shared, "name": self._unique, "image": settings.image, "pull": settings.pull,
                **self._credential("credential", "registry_credential"),
            },
            "project": {
                **self._shared, "name": settings.name, "default_environment": self._unique, "scm_type": "git",
                "scm_url": settings.scm_url, "scm_branch": settings.scm_branch,
                **self._credential("credential", "scm_credential"),
            },
            "notification_templates": copies,
            "job_templates": templates,
            "workflow": {**self._shared, "name": workflow, "extra_vars": {SLICE: True}, **approvals},
            "nodes": self._nodes(workflow),
            "roles": self._roles(workflow),
            "schedule": {**self._shared, "name": workflow, "unified_job_template": workflow, "rrule": settings.rrule},
            "missing": self.missing,
        }  # fmt: skip
