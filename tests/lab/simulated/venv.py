"""pip and tar on the agent's venv. A wheel or an archive is a file that holds only its version."""

from pathlib import Path

from .openflow import Refused


class Venv:
    def __init__(self, site_packages):
        self.index = {"14.0.1": "14.0.1"}  # The version that each wheel really holds.
        self.can_archive = True
        self._site_packages = site_packages

    @property
    def _metadata(self):
        return next(self._site_packages.glob("neutron-*.dist-info"))

    @property
    def version(self):
        return self._metadata.stem.partition("-")[2]

    def install(self, version):
        self._metadata.rename(self._site_packages / f"neutron-{version}.dist-info")

    def run(self, program, *arguments):
        if "download" in arguments:
            version = arguments[-1].partition("==")[2]
            if version not in self.index:
                raise Refused("No matching distribution found")
            Path(arguments[-2], "neutron.whl").write_text(self.index[version])
        elif "--create" in arguments:
            if not self.can_archive:
                raise Refused("No space left on device")
            Path(arguments[arguments.index("--file") + 1]).write_text(self.version)
        elif program != "rm":
            self.install(Path(arguments[-1]).read_text())
        return ""
