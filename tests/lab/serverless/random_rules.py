"""Random security groups for one port, as Neutron's API and as its server's messages would give them."""

import ipaddress
import itertools

from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._model.catalog import Catalog
from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._model.listing import Listing

from .cloud import Network, Port

HOST = "here"
_ODD_PROTOCOLS = ["gre", "112", "dccp", "udplite"]


class Case:
    """One port on a network of its own, with two groups of rules that name two remote groups."""

    def __init__(self, number, chance, release, is_hybrid=False):
        self._chance, self._release, self.network = chance, release, Network(number, "vlan")
        pairs = [self._pair() for _ in range(chance.choice([0, 0, 1, 2]))]
        groups = (f"{number}-first", f"{number}-second")
        self.port = Port(self.network, 11, families=(4, 6), pairs=tuple(pairs), groups=groups, is_hybrid=is_hybrid)
        self.members = {
            f"{number}-{name}": [self._member() for _ in range(chance.randint(0, 5))] for name in ("members", "listed")
        }
        self.rules = {group: [self._rule(group, n) for n in range(chance.randint(0, 6))] for group in groups}

    def _prefix(self, family, lengths=(32, 32, 32, 30, 28, 24, 16)):
        length = self._chance.choice(lengths) + (96 if family == 6 else 0)
        prefix = ipaddress.ip_network(f"{self.network.address(family, self._chance.randint(20, 60))}/{length}", False)
        return str(prefix) if prefix.num_addresses > 1 else str(prefix.network_address)

    def _pair(self):
        return self._prefix(self._chance.choice([4, 6]), (32, 30)), self._chance.choice([None, "fa:16:3e:ff:00:01"])

    def _member(self):
        return "fa:16:3e:ff:00:02", self._prefix(self._chance.choice([4, 4, 6]))

    def _ports(self, protocol):
        chance = self._chance
        if protocol in ("icmp", "ipv6-icmp"):
            return chance.choice([(None, None), (0, None), (8, None), (3, 0), (3, 4)])
        if protocol not in ("tcp", "udp", "sctp", "6", "dccp", "udplite") or chance.random() < 0.2:
            return None, None
        low = chance.choice([1, 22, 80, 81, 1000, 1024, 65500])
        return low, low + chance.choice([0, 0, 1, 7, 35])

    def _rule(self, group, number):
        chance, family = self._chance, self._chance.choice([4, 4, 6])
        protocol = chance.choice([None, "tcp", "tcp", "tcp", "6", "udp", "sctp", "icmp", chance.choice(_ODD_PROTOCOLS)])
        rule = {"id": f"{group}-{number}", "direction": chance.choice(["ingress", "egress"]), "protocol": protocol}
        rule.update(
            zip(("port_range_min", "port_range_max"), self._ports(protocol), strict=True), ethertype=f"IPv{family}"
        )
        members, listed = self.members
        remotes = [{}, {"remote_ip_prefix": self._prefix(family)}, {"remote_group_id": members}]
        # 14.0.0 has no address groups. It also fails on two ranges that overlap and have one remote group.
        is_taken = self._release == "14" and number > 0
        remotes += [] if self._release == "14" else [{"remote_address_group_id": listed}]
        return {**rule, **chance.choice(remotes[:2] if is_taken else remotes)}

    def peers(self, family):
        """The addresses at and beside the ends of every prefix, and one that none has."""
        prefixes = [rule.get("remote_ip_prefix") for rules in self.rules.values() for rule in rules]
        prefixes += [prefix for members in self.members.values() for _mac, prefix in members]
        networks = [each for each in map(ipaddress.ip_network, filter(None, prefixes)) if each.version == family]
        ends = {str(address) for each in networks for address in (each[0], each[-1], each[-1] + 1)}
        return [*sorted(ends - set(self.port.ips)), "198.51.100.9" if family == 4 else "2001:db8::9"]

    def services(self):
        """Each protocol with the numbers at and beside the ends of every range."""
        rules = [rule for own in self.rules.values() for rule in own if rule["port_range_min"] is not None]
        ends = {
            n
            for rule in rules
            if rule["protocol"] != "icmp"
            for n in (rule["port_range_min"], rule["port_range_max"] + 1)
        }
        with_ports = itertools.product(["tcp", "udp", "sctp"], sorted({*ends, 4000} - {65536}))
        return [*with_ports, *(("icmp", each) for each in [(0, 0), (8, 0), (3, 0), (3, 4), (11, 0)]), ("47", None)]


def _as_message(rule):
    side = "source" if rule["direction"] == "ingress" else "dest"
    named = {f"{side}_ip_prefix" if key == "remote_ip_prefix" else key: value for key, value in rule.items()}
    return {key: value for key, value in named.items() if value is not None and key != "id"}


def as_messages(cases, release):
    """What takes the place of the rules and members that agent.py reads."""

    def addresses(members, family):
        own = ((mac, ip) for mac, ip in members if (":" in ip) == (family == 6))
        return [ip if release == "14" else [ip, mac] for mac, ip in own]

    members = {name: own for case in cases for name, own in case.members.items()}
    return {
        "rules": {group: list(map(_as_message, rules)) for case in cases for group, rules in case.rules.items()},
        "members": {name: {f"IPv{n}": addresses(own, n) for n in (4, 6)} for name, own in members.items()},
    }


def as_intent(cases):
    resources = {"ports": [], "security_groups": [], "address_groups": []}
    for case in cases:
        (group, members), (listed, prefixes) = case.members.items()
        resources["ports"].append({**case.port.details(), "binding:host_id": HOST, "status": "ACTIVE"})
        for number, (mac, ip) in enumerate(members):
            pairs = [{"ip_address": ip}]
            resources["ports"].append(
                {
                    "id": f"{group}{number}",
                    "mac_address": mac,
                    "security_groups": [group],
                    "allowed_address_pairs": pairs,
                }
            )
        for name, rules in {**case.rules, group: []}.items():
            resources["security_groups"].append({"id": name, "name": name, "security_group_rules": rules})
        resources["address_groups"].append({"id": listed, "name": listed, "addresses": [ip for _mac, ip in prefixes]})
    return Listing(Catalog(resources)).intent(HOST, [case.port.id for case in cases], [])
