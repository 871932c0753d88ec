from ansible_collections.fleetops.neutron_ovs.plugins.filter.rollout_plan import rollout_plan


def host(name, layout="venv", release="14.0.0", has_routers=False, restart=True, has_ports=True):
    return {
        "name": name,
        "layout": layout,
        "release": release,
        "has_routers": has_routers,
        "restart": restart,
        "has_ports": has_ports,
    }


def test_canaries_then_growing_batches_then_routers_singly():
    hosts = [host("net1", has_routers=True), host("net2", has_routers=True), host("quiet", release="9", restart=False)]
    hosts += [host(f"compute{number}") for number in range(30)] + [
        host("kolla", "container"),
        host("new", release="29"),
    ]

    plan = rollout_plan(hosts, 10)

    assert plan["canaries"] == plan["hosts"][:3] == ["compute0", "kolla", "new"]
    assert plan["sizes"] == [1, 1, 1, 2, 4, 8, 10, 5, 1, 1, 1]
    assert plan["hosts"][-3:] == ["net1", "net2", "quiet"]
    assert sorted(plan["hosts"]) == sorted(each["name"] for each in hosts)


def test_a_host_without_ports_is_not_the_canary():
    assert rollout_plan([host("empty", has_ports=False), host("busy")], 10)["canaries"] == ["busy"]
