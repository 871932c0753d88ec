"""A release's own firewall driver, run without Neutron's dependencies on a bridge that only notes what it is told."""

import ast
import sys
from types import SimpleNamespace
from unittest.mock import MagicMock

FIREWALL_FILE = "neutron/agent/linux/openvswitch_firewall/firewall.py"
ERRORS = ("OVSFWPortNotFound", "OVSFWTagNotFound", "OVSFWPortNotHandled")


def _error(name):
    return type(name, (Exception,), {"__init__": lambda _self, **_details: None})


def _load(path):
    tree, scope = ast.parse(path.read_text()), {}
    for node in [node for node in tree.body if isinstance(node, (ast.Import, ast.ImportFrom))]:
        if getattr(node, "module", node.names[0].name) not in sys.stdlib_module_names:
            scope.update({alias.asname or alias.name: MagicMock() for alias in node.names})
            tree.body.remove(node)
    scope["firewall"] = MagicMock(FirewallDriver=object, port_sec_enabled=lambda port: port["port_security_enabled"])
    scope["exceptions"] = SimpleNamespace(**{name: _error(name) for name in ERRORS})
    exec(compile(tree, path.name, "exec"), scope)
    return scope


class Firewall:
    """`numbers` is the switch's ofport for each port, and `deleted` has each number whose flows were deleted."""

    def __init__(self, site_packages):
        scope = _load(site_packages / FIREWALL_FILE)
        self.numbers, self.deleted, self.untagged = {}, [], set()
        self._errors = scope["exceptions"]
        self.driver = driver = object.__new__(scope["OVSFirewallDriver"])
        driver.sg_port_map, driver.sg_to_delete = scope["SGPortMap"](), set()
        driver._update_cookie, driver._deferred = None, False
        driver.int_br, driver.iptables_helper, driver.conj_ip_manager = MagicMock(), MagicMock(), MagicMock()
        driver.ipconntrack = MagicMock()
        driver.int_br.br.get_vif_port_by_id = self._row
        driver._get_port_vlan_tag, driver._delete_flows = self._tag, self._delete
        for name in ("_add_flow", "initialize_port_flows", "add_flows_from_rules", "_strict_delete_flow"):
            setattr(driver, name, MagicMock())
        driver.install_accepted_egress_direct_flow = driver._schedule_invalid_conntrack_entries_cleanup = MagicMock()

    def _row(self, name):
        return SimpleNamespace(ofport=self.numbers[name], port_name=name, vif_mac=name)

    def _tag(self, name):
        if name in self.untagged:
            raise self._errors.OVSFWTagNotFound()
        return 1

    def _delete(self, **match):
        self.deleted += [match["reg_port"]] if "reg_port" in match else []

    def wire(self, name, number, filtered=True):
        self.numbers[name] = number
        self.driver.prepare_port_filter({"device": name, "port_security_enabled": filtered, "security_groups": []})

    def remove(self, names):
        """As the agent's remove_devices_filter."""
        for name in names:
            if name in self.driver.ports:
                self.driver.remove_port_filter(self.driver.ports[name])
            else:
                self.driver.remove_trusted_ports([name])
