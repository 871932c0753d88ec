# Copyright: the fleetops.neutron_ovs contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
name: asks_neutron
short_description: Internal. Whether Neutron's API is to be asked
description: Not for your own playbooks. It can change or go in any release.
author: fleetops.neutron_ovs contributors (@fleetops)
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
