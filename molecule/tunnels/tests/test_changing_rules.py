"""Audits in a loop raise no alarm while rules, members and ports change, on an agent that has the fixes."""

import os
import random
import threading
import time
import uuid

from lab.asking import audit_with
from lab.cloud import Vm
from lab.computes import with_tunnels_and_dvr

CHANGES, SEED = int(os.environ.get("CHANGES", "500")), int(os.environ.get("SEED", "1"))


class Changes:
    def __init__(self, neutron, hosts):
        self._neutron, self._hosts, self._chance = neutron, hosts, random.Random(SEED)
        self._network = neutron.network("10.5.0.0/24", **{"provider:network_type": "vxlan"})
        self._groups = [neutron.security_group(allow_ping=True) for _ in range(3)]
        self._listed = neutron.create("address_group", name=uuid.uuid4().hex, addresses=["10.99.0.1/32"])["id"]
        self._rules, self._prefixes, self._vms = [], set(), []
        for host in hosts * 2:
            self._boot(host)

    def _some_groups(self):
        return self._chance.sample(self._groups, self._chance.randint(1, 2))

    def _boot(self, host):
        vm = Vm(self._neutron, self._network.port(host, security_groups=self._some_groups()), host)
        self._vms.append(vm.plug())

    def _add_rule(self):
        chance = self._chance
        remotes = [{}, {"remote_group_id": chance.choice(self._groups)}, {"remote_address_group_id": self._listed}]
        port = 1000 + len(self._rules) + 20 * chance.randrange(3000)
        self._rules.append(self._neutron.allow(chance.choice(self._groups), port, **chance.choice(remotes)))

    def _delete_rule(self):
        if self._rules:
            self._neutron.call(
                "DELETE", f"security-group-rules/{self._rules.pop(self._chance.randrange(len(self._rules)))}"
            )
        else:
            self._add_rule()

    def _regroup(self):
        self._neutron.update_port(self._chance.choice(self._vms).port, security_groups=self._some_groups())

    def _change_pairs(self):
        pairs = [{"ip_address": f"10.6.0.{self._chance.randrange(250)}"} for _ in range(self._chance.randint(0, 1))]
        self._neutron.update_port(self._chance.choice(self._vms).port, allowed_address_pairs=pairs)

    def _change_prefixes(self):
        prefix = self._chance.choice(["10.5.0.0/24", "10.5.0.0/25", "10.6.0.0/16", "10.4.0.0/14"])
        self._prefixes ^= {prefix}
        verb = "add" if prefix in self._prefixes else "remove"
        self._neutron.call("PUT", f"address-groups/{self._listed}/{verb}_addresses", {"addresses": [prefix]})

    def _replace_vm(self):
        self._neutron.delete(self._vms.pop(self._chance.randrange(2, len(self._vms))))
        self._boot(self._chance.choice(self._hosts))

    def make(self, count):
        weights = {
            self._add_rule: 5,
            self._delete_rule: 4,
            self._regroup: 4,
            self._change_pairs: 4,
            self._change_prefixes: 2,
            self._replace_vm: 0.5,
        }
        for change in self._chance.choices(list(weights), list(weights.values()), k=count):
            change()
            time.sleep(0.2)
        self.are_done = True


def test_no_alarm_while_neutron_changes(clouds):
    neutron = clouds(29)
    with with_tunnels_and_dvr(neutron, 2) as hosts:
        for host in hosts:
            host.module("neutron_agent_rollout")
        changes, results = Changes(neutron, hosts), []
        changing = threading.Thread(target=changes.make, args=(CHANGES,))

        changing.start()
        while changing.is_alive():
            results.append(audit_with(neutron, hosts[0], settle_seconds=2))

        assert changes.are_done
        on_their_way = sum("change_on_its_way" in result["held_reasons"] for result in results)
        print(f"\n{len(results)} audits during {CHANGES} changes; {on_their_way} saw a change on its way")
        assert [each["reason"] for result in results for each in result["findings"] if each["needs_action"]] == []
        assert on_their_way
        for host in hosts:
            host.settle(3)
            assert audit_with(neutron, host)["findings"] == []
