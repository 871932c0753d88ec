# Copyright: the fleetops.neutron_ovs contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
name: awx_objects
short_description: Internal. What is to be created in AWX
description: Not for your own playbooks. It can change or go in any release.
author: fleetops.neutron_ovs contributors (@fleetops)
"""

EXAMPLES = "# fmt: text\nSee the playbook awx_setup."

from typing import Any, Dict, List

from ansible.errors import AnsibleError, AnsibleLookupError
from ansible.plugins.loader import lookup_loader
from ansible.plugins.lookup import LookupBase

from ..module_utils._base.errors import BadSetting
from ..plugin_utils._awx import objects, setup_settings
from ..plugin_utils._run.variables import copied


class LookupModule(LookupBase):
    def run(self, terms: List[Any], variables: Dict[str, Any], **_options: Any) -> List[Dict[str, Any]]:
        def value_of(name: str) -> Any:
            try:
                return copied(self._templar.template(variables[name]))
            except AnsibleError:  # Its message quotes the value.
                raise BadSetting(
                    f"{name} cannot be worked out here. Put !unsafe before a value that is for the job."
                ) from None

        def ask(kind: str, **filters: Any) -> List[Dict[str, Any]]:
            api = lookup_loader.get("awx.awx.controller_api", loader=self._loader, templar=self._templar)
            if api is None:
                raise BadSetting("The set-up needs the collection awx.awx. Install it with ansible-galaxy.")
            return list(api.run([kind], variables, query_params=filters, return_all=True))

        try:
            settings = setup_settings.read(variables, value_of)
            for name in set(objects.NEVER_DROPPED).intersection(variables).difference(settings.extra_vars or ()):
                self._display.warning(f"Jobs do not get {name} from here. Put it into neutron_ovs_awx_extra_vars.")
            return [objects.Objects(settings, ask).options()]
        except BadSetting as error:
            raise AnsibleLookupError(str(error)) from None
