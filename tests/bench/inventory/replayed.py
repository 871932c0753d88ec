"""An inventory of hosts that have their results already, as plain data such as `register` leaves.

From a JSON inventory, Ansible would first parse them, tag each value with its origin, and copy them.
"""

import json

from ansible.plugins.inventory import BaseInventoryPlugin

DOCUMENTATION = "name: replayed"


class InventoryModule(BaseInventoryPlugin):
    NAME = "replayed"

    def parse(self, inventory, loader, path, cache=True):
        with open(path) as lines:
            for name, variables in map(json.loads, lines):
                inventory.add_host(name)
                inventory.get_host(name).vars.update(variables, ansible_connection="local")
