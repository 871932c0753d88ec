"""Installs an operator's own build of the agent, having first secured the way back."""

import contextlib
import os
import shutil
from typing import Any, Dict

from .._base.errors import Failure
from .._settings.groups import AgentPackageSettings
from .._system.files import make_directory, read_document, read_stored, write_document
from .._system.runner import CommandFailed
from .fixes import without_withdrawn
from .locate import Agent
from .packages import files_in, packaging

VERSION = 1


class Deployment:
    """Plans on construction; `apply` carries the plan out."""

    def __init__(self, agent: Agent, settings: AgentPackageSettings) -> None:
        self._agent = agent
        self._settings = settings
        self._packages = packaging(agent, settings.install_timeout)
        self._directory = os.path.join(settings.state_dir, "agent", "package")
        self._record_path = os.path.join(self._directory, "previous.json")
        self._kept_source = os.path.join(self._directory, "ovs_neutron_agent.py")
        self._record = self._read_record()
        self._unfinished = bool(self._record.get("unfinished"))
        self.installed = self._packages.installed()
        version = settings.version
        if settings.state == "present":
            self.target = version
            self.changes = self._unfinished or self.installed != version
            self._check_files()
        else:
            # Only from the very version that was installed here: never over a later release.
            is_still_there = self._unfinished or self.installed == version
            self.changes = self._record.get("replaced_by") == version and is_still_there
            self.target = self._record["previous"] if self.changes else self.installed

    def awaits_restart(self) -> bool:
        agent = self._agent
        concerned = self._settings.state == "present" or self._record.get("rolled_back") == self._settings.version
        return concerned and (not agent.process or agent.place.changed_at(agent.source_file) > agent.process.started_at)

    def diff(self) -> Dict[str, str]:
        return {"before": self.installed + "\n", "after": self.target + "\n"}

    def apply(self) -> None:
        umask = os.umask(0o022)  # The agent does not run as root, and must read what pip writes.
        try:
            self._install() if self._settings.state == "present" else self._roll_back()
        except CommandFailed as error:
            raise Failure(f"Version {self.target} did not install: {error}. Check its files.", changed=True) from error
        finally:
            os.umask(umask)

    def _read_record(self) -> Dict[str, Any]:
        try:
            record = read_document(self._record_path, VERSION)
        except ValueError as error:
            raise Failure(f"{self._record_path} is damaged ({error}). Delete it; the way back is lost.") from error
        return record if record.get("site_packages") == self._agent.site_packages else {}

    def _note(self, **facts: Any) -> None:
        self._record.update(facts, site_packages=self._agent.site_packages)
        write_document(self._record_path, VERSION, self._record)

    def _check_files(self) -> None:
        for path in self._settings.files + self._settings.previous_files if self.changes else ():
            if not os.path.isfile(path):
                raise Failure(f"The package {path} is not on this host. Copy it there first.")

    def _empty_folder(self, name: str) -> str:
        path = os.path.join(self._directory, name)
        shutil.rmtree(path, ignore_errors=True)
        make_directory(path)
        return path

    def _keep_way_back(self) -> None:
        # An earlier way back stays until this one is whole.
        kept = self._empty_folder("keeping")
        self._packages.keep(kept, self._settings.previous_files)
        with contextlib.suppress(FileNotFoundError):
            os.unlink(self._record_path)
        os.rename(kept, self._empty_folder("previous"))
        shutil.copyfile(self._agent.source_file, self._kept_source)
        self._record = {"previous": self.installed}

    def _install(self) -> None:
        try:
            new = self._empty_folder("new")
            self._packages.obtain(self.target, self._settings.files, new)
            if not self._unfinished:  # What a killed installation left is no way back.
                self._keep_way_back()
        except (CommandFailed, OSError) as error:
            raise Failure(
                f"Nothing was installed: version {self.target}, or {self.installed} for a rollback, cannot be had "
                f"({error}). Add it to the host's repositories, or give files and previous_files."
            ) from error
        self._note(replaced_by=self.target, unfinished=True)
        self._packages.install(files_in(new))
        self._expect_target()
        self._note(unfinished=False)
        shutil.rmtree(new)

    def _roll_back(self) -> None:
        self._note(unfinished=True)
        self._packages.put_back(os.path.join(self._directory, "previous"))
        self._expect_target()
        source = read_stored(self._kept_source).decode("latin-1")  # It may have had a fix that its package lacks.
        with contextlib.suppress(Failure):  # Lines that were edited by hand must not stop a rollback.
            source = without_withdrawn(source, ["auto"])
        self._agent.place.replace(self._agent.source_file, source.encode("latin-1"))
        self._note(unfinished=False, replaced_by=None, rolled_back=self._settings.version)

    def _expect_target(self) -> None:
        found = self._packages.installed()
        if found != self.target:
            raise Failure(f"The packages hold version {found}, not {self.target}. Check the files.", changed=True)
