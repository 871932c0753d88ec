import pytest
import yaml

from lab import kolla
from lab.host import STEIN, STEIN_SOURCE
from lab.playbooks import playbook, started
from lab.shell import run

FILE = f"sha256sum {STEIN_SOURCE}; stat -c '%U %a' {STEIN_SOURCE}"


@pytest.fixture(scope="module")
def kolla_host():
    with kolla.kolla_host() as host:
        assert not host.succeeds("command -v ovs-ofctl ovs-vsctl virsh")
        yield host


def test_remediate_restore_and_unpatch_with_no_variable_set(kolla_host, network):
    with kolla.agent_container() as agent:
        original = agent.sh(FILE)
        neighbour, vm = network.boot(kolla_host), network.boot(kolla_host).leak()
        orphan = network.boot(kolla_host).lose_device()
        leaked = kolla_host.flows_of(vm.ofport, vm.mac)
        assert leaked

        cured = playbook("remediate", [kolla_host])

        entry = cured.host(kolla_host)
        assert (entry["agent"]["layout"], entry["agent"]["state"]) == ("container", "running")
        assert entry["held_reasons"] == {"too_young": 1}  # So libvirt was asked.
        assert not kolla_host.flows_of(vm.ofport, vm.mac)
        second = network.boot(kolla_host)
        neighbour.wait_to_reach(second)
        assert not kolla_host.flows_of(second.leak().ofport, second.mac)
        assert kolla_host.clean(min_row_age=0)["removed"]["rows"] == 1
        assert orphan.tap not in kolla_host.rows()

        playbook("restore", [kolla_host], run_id=cured.report["run_id"])
        assert kolla_host.flows_of(vm.ofport, vm.mac) == leaked
        playbook("unpatch_agent", [kolla_host])
        assert agent.sh(FILE) == original
        kolla_host.module("neutron_agent_patch")

    with kolla.agent_container():
        kolla_host.wait_for_sync()
        assert kolla_host.agent()["state"] == "lost"


def test_the_fix_is_taken_out_of_a_container_that_has_stopped(kolla_host):
    with kolla.agent_container() as agent:
        kolla_host.wait_for_sync()
        original = agent.sh(FILE)
        kolla_host.module("neutron_agent_patch")
        run("docker", "stop", agent.name)

        assert kolla_host.module("neutron_agent_patch", state="absent", site_packages=STEIN)["changed"]

        kolla_host.restart_agent()
        assert agent.sh(FILE) == original


@pytest.mark.parametrize(
    ("edit", "risk"),
    [
        ("sed -i '/^.agent.$/a drop_flows_on_start = True' openvswitch_agent.ini", "drop_flows_on_start"),
        ("sed -i s/novs-controller/127.0.0.1:9/ neutron.conf", "rabbitmq"),
        ("rm openvswitch_agent.ini", "staged_config"),
        ("truncate --size=-2 config.json", "staged_config"),
    ],
)
def test_the_preflight_reads_what_the_next_start_would_load(kolla_host, edit, risk):
    with kolla.agent_container():
        kolla_host.wait_for_sync()
        assert not kolla_host.agent(preflight=True)["risks"]
        kolla_host.sh(f"cd {kolla.STAGED}; tar -cf /tmp/staged.tar .; {edit}")
        try:
            refusal = playbook("patch_agent", [kolla_host], fails=True)
        finally:
            kolla_host.sh(f"tar -C {kolla.STAGED} -xf /tmp/staged.tar")

    assert f"neutron_ovs_accept_risks={risk}." in refusal.host(kolla_host)["errors"][0]


def test_the_agent_is_restarted_through_kollas_unit(kolla_host):
    unit = f"kolla-{kolla.AGENT}-container.service"
    kolla_host.write(f"/etc/systemd/system/{unit}", kolla.UNIT)
    with kolla.agent_container("--restart=no"):
        kolla_host.sh(f"systemctl start {unit}")
        try:
            kolla_host.wait_for_sync()
            first = kolla_host.sh(f"systemctl show --property=InvocationID {unit}")

            assert playbook("patch_agent", [kolla_host]).host(kolla_host)["agent"]["state"] == "running"
            assert kolla_host.sh(f"systemctl show --property=InvocationID {unit}") != first
        finally:
            kolla_host.sh(f"systemctl stop {unit}; rm /etc/systemd/system/{unit}; systemctl daemon-reload")


def test_a_read_only_image_is_refused_with_advice(kolla_host):
    writable = ["/tmp", "/etc/neutron", "/var/log/neutron", "/var/lib/neutron", "/usr/local/bin"]
    with kolla.agent_container("--read-only", *(f"--volume={path}" for path in writable)):
        kolla_host.wait_for_sync()

        refusal = playbook("patch_agent", [kolla_host], fails=True)

    assert "Build the fix into the image" in refusal.host(kolla_host)["errors"][0], refusal.output


def test_an_image_that_is_built_from_the_export_keeps_the_fixes(kolla_host, network, tmp_path):
    with kolla.agent_container():
        kolla_host.wait_for_sync()
        for changed in (1, 0):
            with started("export_fix", [kolla_host], export_dir=str(tmp_path)) as (export, _report):
                assert f"changed={changed}" in export.communicate()[0]
                assert export.returncode == 0
    [context] = (path.parent for path in tmp_path.rglob("Dockerfile"))
    [image] = yaml.safe_load((context / "kolla-ansible.yml").read_text()).values()
    assert len(list(tmp_path.rglob("*.diff"))) == 4
    run("docker", "build", "--force-rm", "--network=none", "--tag", image, context)
    try:
        wrong_base = run(
            "docker", "build", "--force-rm", "--network=none", f"--build-arg=BASE={image}", context, check=False
        )
        assert wrong_base.returncode
        for _recreation in range(2):
            with kolla.agent_container(image=image):
                kolla_host.wait_for_sync()
                assert kolla_host.agent()["state"] == "running"
                vm = network.boot(kolla_host).leak()
                assert not kolla_host.flows_of(vm.ofport, vm.mac)
                assert not playbook("patch_agent", [kolla_host]).changed
    finally:
        run("docker", "image", "rm", image)
