# Copyright: the fleetops.neutron_ovs contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
name: asks_neutron
short_description: Whether Neutron's API is to be asked
version_added: 1.0.0
description: With V(auto), true if a cloud is named or the controller's environment has OpenStack credentials.
author: fleetops.neutron_ovs contributors (@fleetops)
positional: cloud
options:
  _input: {description: The operator's choice., type: str, choices: [auto, always, never], required: true}
  cloud: {description: A cloud's name or its mapping or an empty string., type: raw, required: true}
"""

EXAMPLES = r"""
ask: "{{ 'auto' | fleetops.neutron_ovs.asks_neutron('') }}"
"""

RETURN = r"""
_value: {description: Whether to ask., type: bool}
"""

import os
from typing import Any, Callable, Dict

from ansible.errors import AnsibleFilterError

from ..module_utils._base.secrecy import shown

CREDENTIAL_VARIABLES = ("OS_CLOUD", "OS_CLIENT_CONFIG_FILE", "OS_AUTH_URL", "OS_AUTH_TYPE")


def asks_neutron(choice: str, cloud: Any) -> bool:
    if choice not in ("auto", "always", "never"):
        raise AnsibleFilterError(f"neutron_ovs_api is {shown(choice)}. Use auto, always or never.")
    return choice == "always" or (choice == "auto" and bool(cloud or any(map(os.environ.get, CREDENTIAL_VARIABLES))))


class FilterModule:
    def filters(self) -> Dict[str, Callable[..., Any]]:
        return {"asks_neutron": asks_neutron}
