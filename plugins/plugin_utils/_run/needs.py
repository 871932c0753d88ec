"""What the controller must have for some settings. Found out before the run, and not at its end."""

import os
from importlib.util import find_spec
from typing import Any, Iterator, Mapping

from ansible.plugins.loader import module_loader

_CREDENTIAL_VARIABLES = ("OS_CLOUD", "OS_CLIENT_CONFIG_FILE", "OS_AUTH_URL", "OS_AUTH_TYPE")
_PYTHON_PACKAGE = "neutron_ovs_{0} needs {1} in Ansible's Python on the controller. Run: pip install {1}"


def _must_ask(values: Mapping[str, Any]) -> bool:
    return values.get("api") == "always" or (values.get("api") == "auto" and bool(values["cloud"]))


def asks_neutron(values: Mapping[str, Any]) -> bool:
    return _must_ask(values) or (values.get("api") == "auto" and any(map(os.environ.get, _CREDENTIAL_VARIABLES)))


def unmet(values: Mapping[str, Any]) -> Iterator[str]:
    """`values` are one role's settings."""
    if values.get("mail") and not module_loader.has_plugin("community.general.mail"):
        yield (
            "neutron_ovs_mail needs the collection community.general on the controller. "
            "Run: ansible-galaxy collection install community.general"
        )
    for name in ("select", "fail_when"):
        if values.get(name) and not find_spec("jmespath"):
            yield _PYTHON_PACKAGE.format(name, "jmespath")
    if _must_ask(values) and not find_spec("openstack"):
        yield _PYTHON_PACKAGE.format("cloud" if values["cloud"] else "api=always", "openstacksdk")
