"""Hosts whose usual Python cannot run the modules."""

import os

import pytest

from lab import tools
from lab.playbooks import playbook
from lab.recordings import Recording
from lab.switch import switch_host

PYTHONS = {"2.7": "/opt/python2.7/bin/python", "3.6": "/opt/python3.6/bin/python", "3.11": "/opt/python3.11"}


@pytest.fixture(scope="module")
def old_host():
    volume = f"--volume={tools.python('2.7').parents[1]}:/opt/python2.7:ro"
    with switch_host(f"novs-old-{os.getpid()}", volume) as host:
        Recording("stein-native-leaked").load(host)
        host.sh("mv /usr/bin/python3.11 /opt; systemctl mask neutron-openvswitch-agent")
        yield host


def with_pythons(host, links, interpreter):
    host.sh("rm -f /usr/bin/python* /usr/libexec/platform-python")
    for path, version in links.items():
        host.sh(f"ln -s {PYTHONS[version]} {path}")
    return host.over_ssh(ansible_python_interpreter=interpreter)


@pytest.mark.parametrize(
    ("core", "links", "interpreter"),
    [
        ("oldest", {"/usr/bin/python": "2.7", "/usr/bin/python3.6": "3.6"}, "/usr/bin/python"),
        ("oldest", {"/usr/bin/python": "2.7", "/usr/libexec/platform-python": "3.6"}, "auto"),
        ("usual", {"/usr/bin/python3": "3.6", "/usr/bin/python3.11": "3.11"}, "/usr/bin/python3"),
        pytest.param("newest", {"/usr/bin/python3.11": "3.11"}, "/usr/bin/python3", marks=pytest.mark.slow),
    ],
)
def test_another_python_is_found(old_host, core, links, interpreter):
    host = with_pythons(old_host, links, interpreter)

    run = playbook("audit", [host], program=tools.ansible_playbook(core))

    assert run.host(host)["found"]["stale_flows"] == 75


@pytest.mark.parametrize(
    ("core", "links", "said"),
    [
        ("oldest", {"/usr/bin/python": "2.7"}, ["Python 2.7 at /usr/bin/python", "Install Python 3.6 or later"]),
        ("usual", {"/usr/bin/python": "2.7"}, ["Python 2.7 at /usr/bin/python", "Install Python 3.8 or later"]),
        ("usual", {"/usr/bin/python3": "3.6"}, ["Python 3.6 at /usr/bin/python3", "ansible-core 2.15 or 2.16"]),
    ],
)
def test_without_one_the_report_says_what_to_install(old_host, core, links, said):
    host = with_pythons(old_host, links, "auto")

    run = playbook("cleanup", [host], program=tools.ansible_playbook(core), fails=True)

    assert [words for words in said if words not in run.host(host)["errors"][0]] == []
    assert "SyntaxError" not in run.output


def test_a_module_that_dies_under_a_good_python_is_not_run_again(switch, leaked):
    before = switch.flows()

    with switch.intercepting("ovs-ofctl", "*add-flows*", "kill -KILL $MODULE", instead=True):
        playbook("cleanup", [switch], fails=True)

    assert switch.flows() == before
