"""Sosreports that the real sos makes of a real switch. `python -m lab.sosreports` records the one in tests/data."""

import os
import re
import shutil
import subprocess
import tarfile
import tempfile
from pathlib import Path

from .field import FIELD
from .images import debian_mirror
from .recordings import bare
from .shell import REPO, run, wait_for
from .switch import switch_host
from .tools import CACHE

RECORDED = REPO / "tests/data/sosreport"
TAP, MAC, NETWORK = "tap2f14295b-c8", "fa:16:3e:14:29:5b", "6f1d2c9a-40b7-4e15-a3c8-7d52e0b914f6"
DEPARTED_MAC = "fa:16:3e:de:ad:01"

_SUITE = "trixie"  # The sos of the lab's own Debian is from before 2021.
_INSTANCE = "0b6f1c52-7a41-4f7e-9a55-3c1d2e4f5a60"
_FLOWS = FIELD / "frozen-switch/sos_commands/openvswitch"
_KEPT = re.compile(
    r"conf\.db$|/etc/libvirt/qemu/[^/]+\.xml$|/virsh_-r_(list_--all|dumpxml_.*)$|/ip_-d_address$|^[^/]+/version\.txt$"
    r"|/ovs-vsctl_-t_5_(show|list_(interface|bridge|Open_vSwitch))$|/ovs-ofctl_(dump-flows|dump-ports-desc|show)_"
)


def _package():
    """Downloaded with lists of its own, so that this machine's apt stays as it is."""
    folder = CACHE / "sos"
    if not list(folder.glob("*.deb")):
        (folder / "lists/partial").mkdir(parents=True, exist_ok=True)
        mirror = "".join(debian_mirror()) or "http://deb.debian.org/debian"
        key = "signed-by=/usr/share/keyrings/debian-archive-keyring.gpg"
        (folder / "sources.list").write_text(f"deb [{key}] {mirror} {_SUITE} main\n")
        places = {"Etc::sourcelist": "sources.list", "Etc::sourceparts": "none", "State::lists": "lists", "Cache": "."}
        options = [f"-oDir::{name}={folder / place}" for name, place in places.items()]
        run("apt-get", *options, "update")
        run("apt-get", *options, "download", "sos", cwd=folder)
    return next(folder.glob("*.deb"))


def _flows(bridge):
    dump = (_FLOWS / f"ovs-ofctl_-O_OpenFlow13_dump-flows_{bridge}").read_text()
    return [re.sub(r"fa:16:3e(:\w\w){3}", MAC, bare(line)) for line in dump.splitlines()[1:]]


def stage(host):
    """A running VM on a provider VLAN, and a leak. The rows get to their state by each kind of transaction."""
    host.write(
        "/tmp/domain.xml",
        f"""<domain type='qemu'><name>instance-00000001</name><uuid>{_INSTANCE}</uuid><memory unit='MiB'>32</memory>
        <os><type>hvm</type></os><devices><interface type='ethernet'><mac address='{MAC}'/><target dev='{TAP}'/>
        <model type='virtio'/><rom enabled='no'/><driver name='qemu'/></interface></devices></domain>""",
    )
    host.sh(f"""
        virsh define /tmp/domain.xml; virsh start --paused instance-00000001; virsh resume instance-00000001
        ip link add eno2 type veth peer name wire; ip link set eno2 up; ip link set wire up
        ovs-vsctl add-br br-ex -- set Bridge br-ex datapath_type=netdev fail_mode=secure -- add-port br-ex eno2
        ovs-vsctl add-port br-int int-br-ex -- set Interface int-br-ex type=patch ofport_request=1 \\
            options:peer=phy-br-ex
        ovs-vsctl add-port br-ex phy-br-ex -- set Interface phy-br-ex type=patch ofport_request=2 \\
            options:peer=int-br-ex
        ovs-vsctl add-port br-int {TAP} tag=4095 trunks=7,8 -- set Interface {TAP} ofport_request=5 \\
            external_ids:iface-id={TAP[3:]}00-4000-8000-000000000001 external_ids:attached-mac={MAC} \\
            external_ids:vm-uuid={_INSTANCE}
        ovs-vsctl set Port {TAP} other_config:net_uuid=wrong other_config:spare=1 other_config:network_type=vlan
        ovs-vsctl add-port br-int gone -- set Interface gone type=internal
        ovs-vsctl set Port {TAP} tag=1 other_config:net_uuid={NETWORK} other_config:physical_network=physnet1 \\
            other_config:segmentation_id=210 other_config:tag=1
        ovs-vsctl remove Port {TAP} other_config spare -- clear Port {TAP} trunks
        ovs-vsctl clear Interface {TAP} ofport_request
        ovs-vsctl del-port gone""")
    own = _flows("br-int")
    left = [flow.replace("in_port=5", "in_port=9").replace(MAC, DEPARTED_MAC) for flow in own if "in_port=5" in flow]
    host.add_flows(own + left)
    host.sh("ovs-ofctl -O OpenFlow13 add-flows br-ex -", stdin="\n".join(_flows("br-ex")))
    wait_for("the tap", lambda: host.vsctl("get", "Interface", TAP, "link_state") == "up")
    return host


def collect(host, folder):
    """The archive's path."""
    with _package().open("rb") as package:
        subprocess.run(host.command("dpkg-deb", "--extract", "/dev/stdin", "/opt/sos"), stdin=package, check=True)
    plugins = "openvswitch,libvirt,virsh,networking"
    host.sh(f"""
        rm -rf /tmp/sos; mkdir /tmp/sos
        PYTHONPATH=/opt/sos/usr/lib/python3/dist-packages python3 /opt/sos/usr/bin/sos report --batch \\
            --config-file /opt/sos/etc/sos/sos.conf --tmp-dir /tmp/sos --only-plugins {plugins}""")
    inside = host.sh("ls /tmp/sos/*.tar.xz").strip()
    archive = Path(folder, os.path.basename(inside))
    archive.write_bytes(subprocess.run(host.command("cat", inside), capture_output=True, check=True).stdout)
    return archive


def record():
    """Only the files that the product reads."""
    with switch_host(f"novs-sos-{os.getpid()}", "--hostname=compute1") as host, tempfile.TemporaryDirectory() as folder:
        with tarfile.open(collect(stage(host), folder)) as archive:
            kept = [member for member in archive if member.isfile() and _KEPT.search(member.name)]
            archive.extractall(folder, kept, filter="data")
        for old in filter(Path.is_dir, list(RECORDED.iterdir())):
            shutil.rmtree(old)
        shutil.copytree(Path(folder, kept[0].name.partition("/")[0]), RECORDED, dirs_exist_ok=True)


if __name__ == "__main__":
    record()
