"""What the controller must have installed for some settings. Found out before the run, and not at its end."""

from importlib.util import find_spec
from typing import Any, Iterator, Mapping

from ansible.plugins.loader import module_loader


def unmet(values: Mapping[str, Any]) -> Iterator[str]:
    """`values` are one role's settings."""
    if values.get("mail") and not module_loader.has_plugin("community.general.mail"):
        yield (
            "neutron_ovs_mail needs the collection community.general on the controller. "
            "Run: ansible-galaxy collection install community.general"
        )
    for name in ("select", "fail_when"):
        if values.get(name) and not find_spec("jmespath"):
            yield _python_package(name, "jmespath")
    must_ask = values.get("api") == "always" or (values.get("api") == "auto" and values["cloud"])
    if must_ask and not find_spec("openstack"):
        yield _python_package("cloud" if values["cloud"] else "api=always", "openstacksdk")


def _python_package(setting: str, package: str) -> str:
    return f"neutron_ovs_{setting} needs {package} in Ansible's Python on the controller. Run: pip install {package}"
