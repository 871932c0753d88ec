"""Lets Ansible's workers, which are a process for each host, share one round of requests.

Each host leaves its question in a folder of the run. The first to come back for its answer asks for all of them.
"""

import fcntl
import hashlib
import json
import time
import uuid
from pathlib import Path
from typing import Tuple

from ...module_utils._base.json_form import Json, from_json, to_json
from .._run.groups import CredentialSettings
from . import answers, listings
from .client import NeutronApi, NeutronUnavailable
from .listings import Resources
from .questions import Question


class Exchange:
    def __init__(self, runs_folder: str, credentials: CredentialSettings) -> None:
        self._credentials = credentials
        cloud = json.dumps([credentials.cloud, credentials.admin_role], sort_keys=True)
        self._folder = Path(runs_folder, f"neutron-{hashlib.sha256(cloud.encode()).hexdigest()[:16]}")
        self._folder.mkdir(mode=0o700, exist_ok=True)

    def put(self, question: Question) -> str:
        """Returns the ticket for its answer."""
        ticket = uuid.uuid4().hex
        draft = self._folder / f"{ticket}.draft"
        draft.write_text(json.dumps(to_json(question)))
        draft.rename(draft.with_suffix(".question"))
        return ticket

    def _whole_cloud(self, api: NeutronApi) -> Resources:
        """Once in a run. If it fails, later batches do not wait for it again."""
        path = self._folder / "cloud"
        if not path.exists():
            try:
                path.write_text(json.dumps(listings.whole_cloud(api)))
            except NeutronUnavailable as error:
                path.write_text(json.dumps(str(error)))
        listed = json.loads(path.read_text())
        if isinstance(listed, str):
            raise NeutronUnavailable(listed)
        return dict(listed)

    def _answer_all(self, is_large_run: bool) -> None:
        paths = sorted(self._folder.glob("*.question"))
        questions = [from_json(Question, json.loads(path.read_text())) for path in paths]
        time.sleep(max(0.0, *(each.not_before - time.time() for each in questions)))
        may_be_older = is_large_run and all(each.is_whole_host and not each.suspected for each in questions)
        for path, answer in zip(
            paths, answers.ask(self._credentials, questions, self._whole_cloud if may_be_older else None)
        ):
            reply = to_json(answer.reply)
            if answer.intent:
                reply["intent_file"] = str(path.with_suffix(".intent"))
                Path(reply["intent_file"]).write_text(json.dumps(to_json(answer.intent), separators=(",", ":")))
            path.with_suffix(".answer").write_text(json.dumps([reply, time.time()]))
            path.unlink()

    def take(self, ticket: str, is_large_run: bool) -> Tuple[Json, float]:
        """The answers, and when they were given. The intent stays in a file, or the run would keep every host's."""
        path = self._folder / f"{uuid.UUID(ticket).hex}.answer"
        with (self._folder / "lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not path.exists():
                self._answer_all(is_large_run)
        reply, answered_at = json.loads(path.read_text())
        path.unlink()
        return reply, answered_at
