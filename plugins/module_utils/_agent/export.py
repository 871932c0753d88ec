"""The fixes for an operator's own pipeline, made from the source that this agent has: diffs, and an image's context."""

import json
import re
from typing import Dict, Sequence

from .._state.agent_record import checksum
from .._system.runner import Runner
from . import fixes
from .fixes import FIXES
from .locate import Agent
from .patch import unchecked_bytecode, unified_diff

_IMAGE = re.compile(r"^([A-Za-z0-9][\w.:/-]*?)(?::(\w[\w.-]*))?(?:@sha256:[0-9a-f]+)?$", re.ASCII)
_DOCKERFILE = """\
# Adds {fixes} to Neutron {release}. In this folder, run:
#   docker build{base_option} --tag {fixed} .
ARG BASE{default}
FROM ${{BASE}}
# Stops the build if BASE has other source than the fixes were made from.
RUN {check}
{copies}"""
_SETTINGS = {
    "kolla-ansible.yml": "# For globals.yml.\nneutron_openvswitch_agent_image_full: {}\n",
    "tripleo.yaml": (
        "# An environment file. Up to Stein, the parameter is DockerOpenvswitchImage.\n"
        "parameter_defaults:\n  ContainerOpenvswitchImage: {}\n"
    ),
    "openstack-helm.yaml": "# Values for the chart neutron.\nimages:\n  tags:\n    neutron_openvswitch_agent: {}\n",
}


def _plain(text: str) -> str:
    return re.sub(r"[^A-Za-z0-9_.+-]", "_", text)


def _tagged(image: str, mark: str) -> str:
    name, tag = _IMAGE.findall(image)[0]
    return f"{name}:" + "-".join(filter(None, [re.sub("-?fixed-[0-9a-f]{8}$", "", tag), mark]))


class Export:
    """`files` has each one's text, by its path in the export's folder."""

    def __init__(self, agent: Agent, names: Sequence[str]) -> None:
        self._agent = agent
        source = agent.source()
        self._present, self._original = source.agent, source.agent
        for fix in (fix for fix in FIXES.values() if fix.is_ours(source.agent)):
            self._original = fix.remove(self._original)
        wanted = fixes.wanted(source._replace(agent=self._original), names)
        self.fixes = [name for name in wanted if not FIXES[name].is_present(self._original)]
        self._release = _plain(agent.version or "unknown")
        self.folder = f"neutron-{self._release}-{checksum(self._original)[:8]}"
        diffs = {name: unified_diff(self._original, FIXES[name].apply(self._original)) for name in self.fixes}
        self.files = {f"{self.folder}/{name}.diff": diff for name, diff in diffs.items()}
        if self.fixes and agent.layout == "container":
            self.files.update(self._context())

    def _image(self) -> str:
        """Empty where the engine is neither docker nor podman, as under Kubernetes."""
        container, runner = self._agent.place.container, Runner(self._agent.place.timeout)
        named = container and runner.ask([container.engine, "inspect", "--format", "{{.Config.Image}}", container.id])
        return named.strip() if named and _IMAGE.fullmatch(named.strip()) else ""

    def _context(self) -> Dict[str, str]:
        agent, text, image = self._agent, self._original, self._image()
        for name in self.fixes:
            text = FIXES[name].apply(text)
        fixed = _tagged(image or "YOUR_IMAGE", f"fixed-{checksum(text)[:8]}")
        known = "|".join(sorted({checksum(self._original), checksum(self._present)}))
        check = ["sh", "-c", f'sha256sum < "$0" | grep -qE "{known}"', agent.source_file]
        # An empty cache is passed over, and this way no step needs to be root.
        copies = [("ovs_neutron_agent.py", agent.source_file), *(("empty", path) for path in unchecked_bytecode(agent))]
        dockerfile = _DOCKERFILE.format(
            fixes=", ".join(self.fixes),
            release=self._release,
            base_option="" if image else " --build-arg BASE=YOUR_IMAGE",
            fixed=fixed,
            default=f"={image}" if image else "",
            check=json.dumps(check),
            copies="".join(f"COPY {json.dumps(list(copy))}\n" for copy in copies),
        )
        files = {"Dockerfile": dockerfile, "ovs_neutron_agent.py": text, **({"empty": ""} if copies[1:] else {})}
        files.update((name, setting.format(json.dumps(fixed))) for name, setting in _SETTINGS.items())
        return {f"{self.folder}/{_plain(image) or 'image'}/{name}": content for name, content in files.items()}
