"""Builds of the agent, such as an operator makes, from what is installed on a lab host."""

from .host import AGENT_FILE, STEIN

CRASHES = "\nraise SystemExit('a bad build')\n"
# This one syncs, and leaves every port without its firewall.
FORGETS_THE_FIREWALL = """
from neutron.agent.linux.openvswitch_firewall.firewall import OVSFirewallDriver as driver
driver.add_flows_from_rules = driver.initialize_port_flows = lambda *_: None
"""


def wheel(host, version, appended_code):
    path = f"/tmp/neutron-{version}-py3-none-any.whl"
    host.sh(
        f"""
        cd $(mktemp -d)
        tar -C {STEIN} -c --exclude=tests --exclude=__pycache__ --exclude=locale neutron | tar -x
        cat >> {AGENT_FILE}
        info=neutron-{version}.dist-info
        cp -r {STEIN}/neutron-*.dist-info $info
        sed -i 's/^Version: .*/Version: {version}/' $info/METADATA
        find . -type f -printf '%P,,\\n' > $info/RECORD
        python3 -m zipfile -c {path} *""",
        stdin=appended_code,
    )
    return path


def deb_repository(host, suffix):
    """Makes the installed Neutron debs, and a copy with a longer version, the host's only apt source."""
    return host.sh(f"""
        old=$(dpkg-query -Wf '${{Version}}' python3-neutron)
        rm -rf /srv/debs; mkdir /srv/debs; cd /srv/debs
        for name in $(dpkg-query -Wf '${{source:Package}} ${{Package}}\\n' | awk '$1 == "neutron" {{print $2}}'); do
            root=$(mktemp -d); chmod 755 $root; mkdir $root/DEBIAN
            dpkg -L $name | grep -v -e '^/\\.$' -e '^/lib$' -e /tests/ |
                tar -c --no-recursion -T - 2>/dev/null | tar -C $root -x
            for script in /var/lib/dpkg/info/$name.{{preinst,postinst,prerm,postrm,config,templates,conffiles}}; do
                [ ! -e $script ] || cp $script $root/DEBIAN/${{script##*.}}
            done
            for version in $old $old{suffix}; do
                dpkg -s $name | sed -e '/^Status:/d;/^Conffiles:/d;/^ \\//d' -e "s/$old/$version/g" \\
                    > $root/DEBIAN/control
                file=$name-${{version#*:}}.deb
                dpkg-deb -Znone --build $root $file >/dev/null
                grep . $root/DEBIAN/control >> Packages
                printf 'Filename: ./%s\\nSize: %s\\nSHA256: %s\\n\\n' \\
                    $file $(stat -c%s $file) $(sha256sum $file | cut -c-64) >> Packages
            done
        done
        echo 'deb [trusted=yes] file:/srv/debs ./' > /etc/apt/sources.list
        apt-get update >/dev/null 2>&1
        echo $old""").strip()
