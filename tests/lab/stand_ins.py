"""Servers for the answers that a real Neutron cannot be made to give, and for what a run sends to people."""

import contextlib
import email
import itertools
import json
import socketserver
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

OVS_AGENT = "neutron-openvswitch-agent"


@contextlib.contextmanager
def serving(answer, address="127.0.0.1"):
    """Serves `answer(path, body)`, which gives a status and a JSON document."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            status, document = answer(self.path, self.rfile.read(int(self.headers.get("Content-Length", 0))))
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("X-Subject-Token", "token")  # As Keystone gives it.
            self.end_headers()
            self.wfile.write(json.dumps(document).encode())

        do_POST = do_GET

        def log_message(self, *_arguments):
            pass

    with ThreadingHTTPServer((address, 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield f"http://{address}:{server.server_port}"
        finally:
            server.shutdown()


@contextlib.contextmanager
def neutron(ports, floating_ips=(), password="", refusals=(), served=None, address="127.0.0.1", **resources):
    """Keystone and Neutron with these ports. Gives a cloud as a mapping.

    `refusals` are the first answers' statuses, and `served` gets the resource and the items of each answer. A resource
    that is given as a number fails with that status.
    """
    refusals = list(refusals)

    def fits(item, name, wanted):
        if name == "fixed_ips":
            return any(f"ip_address={each['ip_address']}" in wanted for each in item[name])
        own = item.get(name) if name == "security_groups" else [item.get(name)]
        return not wanted.isdisjoint(
            [*(own or ()), *(item.get("inactive_on", ()) if name == "binding:host_id" else ())]
        )

    def page(kind, items, query):
        limit, marker = int(query.pop("limit", [sys.maxsize])[0]), query.pop("marker", [""])[0]
        filters = [(name, set(wanted)) for name, wanted in query.items() if name != "fields"]
        items = itertools.dropwhile(lambda item: item["id"] != marker, items) if marker else items
        fitting = (item for item in items if item["id"] != marker and all(fits(item, *each) for each in filters))
        found = list(itertools.islice(fitting, limit))
        if served is not None:
            served.append((kind, [item["id"] for item in found]))
        return {kind: found, f"{kind}_links": [{"rel": "next", "href": "http://behind"}] if len(found) == limit else []}

    def answer(path, body):
        kind, query = urlsplit(path).path.rpartition("/")[2], parse_qs(urlsplit(path).query)
        if refusals and kind in ("tokens", "ports"):
            return refusals.pop(0), {}
        if {"fixed_ips", "limit"} <= query.keys():  # As Neutron 14.0.0 does.
            return 500, {}
        if kind == "tokens":
            given = json.loads(body)["auth"]["identity"]["password"]["user"]["password"]
            catalog = [{"type": "network", "endpoints": [{"interface": "public", "url": url}]}]
            token = {"expires_at": "2099-01-01T00:00:00Z", "roles": [{"name": "admin"}], "catalog": catalog}
            return (201, {"token": token}) if given == password else (401, {})
        if not kind:
            links = [{"rel": "self", "href": f"{url}/v2.0/"}]
            return 200, {"versions": [{"id": "v2.0", "status": "CURRENT", "links": links}]}
        agents = [{"id": name, "host": name, "binary": OVS_AGENT, "alive": True} for name in query.get("host", ())]
        kind = kind.replace("l3-", "").replace("dhcp-", "").replace("-", "_")
        items = {"ports": ports, "floatingips": floating_ips, "agents": agents, **resources}.get(kind, ())
        return (items, {}) if isinstance(items, int) else (200, page(kind, items, query))

    with serving(answer, address) as url:
        user = {"username": "admin", "password": password, "user_domain_id": "default", "project_id": "admin"}
        yield {"auth_type": "v3password", "auth": {"auth_url": f"{url}/v3", **user}}


def neutron_port(identity, mac, host, address="192.0.2.1", owner="compute:nova"):
    """With no host, it has no active binding, and Neutron leaves the binding's fields out."""
    port = {"id": identity, "mac_address": mac, "device_id": f"vm-{identity}", "device_owner": owner}
    port.update(tenant_id="project", network_id="network", fixed_ips=[{"ip_address": address}])
    return port if host is None else {**port, "binding:host_id": host, "binding:vif_type": "ovs"}


@contextlib.contextmanager
def mailbox():
    """Gives its SMTP port, and the list to which each mail is added."""
    mails = []

    class Handler(socketserver.StreamRequestHandler):
        def handle(self):
            self.wfile.write(b"220 lab\r\n")
            for line in self.rfile:
                if line.upper().startswith(b"DATA"):
                    self.wfile.write(b"354 go on\r\n")
                    mails.append(email.message_from_bytes(b"".join(iter(self.rfile.readline, b".\r\n"))))
                self.wfile.write(b"221 bye\r\n" if line.upper().startswith(b"QUIT") else b"250 ok\r\n")

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield server.server_address[1], mails
        finally:
            server.shutdown()
