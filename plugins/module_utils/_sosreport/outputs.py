"""The commands' output that a recording is made of, and the names under which sos saves it."""

import html
import re
from typing import NamedTuple, Optional

FLOWS, PORTS, SHOW, RECORDS, CONF_DB = "flows", "ports", "show", "records", "conf.db"
DOMAINS, DOMAIN_LIST, DEVICES, CONNECTIONS = "domains", "domain list", "devices", "connections"

# How people, and pagers, mark that they left lines out.
ELISION = re.compile(
    r"^[^\w\n]{0,20}(?:\.\.\.|\. \. \.|\u2026|\u22ee|(?:snip\w*|cut|(?:\w+ ){0,3}(?:omitted|truncated|skipped))\b)",
    re.IGNORECASE | re.MULTILINE,
)

_ENTITY = re.compile(r"&(?:amp;){0,3}(gt|lt|quot|nbsp|#3[49]|#62|#x27);")
_TAILED = ".tailed"  # sos ends the name of an output so if it kept only the end.
_ADDED_SUFFIXES = re.compile(r"(?:\.(?:txt|log|out))?(?:\.(?:gz|xz|bz2))?$", re.IGNORECASE)
_OPTIONS = r"(?:-O_?OpenFlow\w\w_|--[\w-]+?_){0,5}"
# Sunbeam prefixes these names, and the options in them vary with the version of sos.
_NAMES = {
    FLOWS: rf"ovs-ofctl_[^/]*dump-flows(?:_{_OPTIONS}(?P<bridge>[^/]+?)(?:_--[\w-]+)?)?$",
    PORTS: r"ovs-ofctl_[^/]*(?:dump-ports-desc|show)_(?P<bridge>[^/]+)$",
    SHOW: r"ovs-vsctl_[^/]*show$",
    RECORDS: r"ovs-vsctl_[^/]*list_(?:interface|port|bridge(?:_[^/]+)?|open_vswitch(?:_\.)?)$"
    r"|ovsdb-client_-f_list_dump$",
    CONF_DB: r"(?:^|[/.])conf\.db$",
    DOMAINS: r"(?:^|/)etc/libvirt/qemu/[^/]+\.xml$|virsh_(?:[^/]*_)?dumpxml[^/]*$",
    DOMAIN_LIST: r"virsh_(?:-[^/]*_)?list(?:_--all)?$",
    CONNECTIONS: r"ovs-appctl_dpctl[./]dump-conntrack[^/]*$",
    DEVICES: r"(?:^|[/.])ip_(?:-[ds][a-z]*_)*(?:a|addr|address|l|link)(?:_show)?$",
}
_PATTERNS = {kind: re.compile(pattern, re.IGNORECASE) for kind, pattern in _NAMES.items()}


class Output(NamedTuple):
    kind: str
    text: str
    file_name: str
    bridge: str = ""  # The one that its command names.
    is_partial: bool = False  # By its name or its command.


def unescaped(text: str) -> str:
    """As copied from a web page's source."""
    return _ENTITY.sub(lambda found: html.unescape(f"&{found.group(1)};"), text)


def named(file_name: str) -> Optional[Output]:
    """What a file holds by its name, without the text."""
    name = _ADDED_SUFFIXES.sub("", file_name, count=1)
    for kind, pattern in _PATTERNS.items():
        found = pattern.search(name.replace(_TAILED, ""))
        if found:
            return Output(kind, "", file_name, found.groupdict().get("bridge") or "", _TAILED in name)
    return None
