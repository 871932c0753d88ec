"""Asks Neutron about one host's findings. Whatever goes wrong, the answer is never "the port is gone"."""

from typing import Any, Dict, Iterator, List, Optional, Sequence

from ._settings import Questions

BATCH = 100  # Ids in one URL; proxies commonly allow 8 KB.
FIELDS = [
    "id",
    "mac_address",
    "device_id",
    "device_owner",
    "tenant_id",
    "project_id",
    "binding:host_id",
    "binding:profile",
]

Port = Dict[str, Any]


class NoWitness(Exception):
    """Its message is safe to log."""


def _short(host: str) -> str:
    return host.lower().split(".")[0]


class NeutronApi:
    def __init__(self, cloud: Optional[str], timeout: int, admin_role: str) -> None:
        try:
            import openstack
            from keystoneauth1.adapter import Adapter
        except ImportError as error:
            raise NoWitness("openstacksdk is not installed on the controller") from error
        region = openstack.config.get_cloud_region(cloud=cloud or None, api_timeout=timeout)
        auth = region.get_auth()
        # Other roles are shown their own project's ports alone, with no sign that any are left out.
        if hasattr(auth, "get_access"):
            roles = {role.lower() for role in auth.get_access(region.get_session()).role_names}
            if admin_role.lower() not in roles:
                raise NoWitness(f"the credentials lack the role {admin_role}, so they cannot see every project's ports")
        self._client = Adapter(
            region.get_session(),
            service_type="network",
            interface=region.get_interface("network"),
            region_name=region.get_region_name("network") or None,
            endpoint_override=region.get_endpoint("network"),
        )
        self._prefix = "" if self._client.get_endpoint().rstrip("/").endswith("v2.0") else "/v2.0"

    def _list(self, path: str, **filters: Any) -> Iterator[Port]:
        kind = path.rpartition("/")[2]
        while True:
            response = self._client.get(f"{self._prefix}/{path}", params=filters, raise_exc=False)
            if response.status_code != 200:
                raise NoWitness(f"GET {kind} was answered with HTTP {response.status_code}")
            page = response.json()
            yield from page[kind]
            if not page[kind] or not any(link["rel"] == "next" for link in page.get(f"{kind}_links", ())):
                return
            filters["marker"] = page[kind][-1]["id"]

    def require_host(self, names: Sequence[str]) -> None:
        """Only an administrator is shown agents, and only the right cloud knows this host."""
        if not any(agent["host"] in names for agent in self._list("agents", host=list(names), fields=["id", "host"])):
            raise NoWitness(
                f"it shows no agent on {' or '.join(names)}. Check the cloud, the role and neutron_ovs_neutron_host"
            )

    def ports(self, field: str, values: Sequence[str]) -> Iterator[Port]:
        for start in range(0, len(values), BATCH):
            for port in self._list("ports", fields=FIELDS, **{field: values[start : start + BATCH]}):
                if "binding:host_id" not in port:
                    raise NoWitness("the credentials may not see where ports are bound")
                yield port

    def has_inactive_bindings(self) -> bool:
        return any(extension["alias"] == "binding-extended" for extension in self._list("extensions"))

    def binding_hosts(self, port: Port) -> List[str]:
        return [binding["host"] for binding in self._list(f"ports/{port['id']}/bindings")]


def _describe(api: NeutronApi, host_names: Sequence[str], port_ids: Sequence[str], macs: Sequence[str]) -> List[Port]:
    api.require_host(host_names)
    here = set(map(_short, host_names))
    of_rows = {port["id"]: port for port in api.ports("id", port_ids)}
    known_macs = {port["mac_address"] for port in of_rows.values()}
    of_flows = {port["id"]: port for port in api.ports("mac_address", [mac for mac in macs if mac not in known_macs])}
    ask_bindings = bool(of_rows) and api.has_inactive_bindings()
    described = []
    for port in {**of_flows, **of_rows}.values():
        hosts = [port["binding:host_id"] or "", (port.get("binding:profile") or {}).get("migrating_to") or ""]
        elsewhere = here.isdisjoint(map(_short, hosts))
        if elsewhere and ask_bindings and port["id"] in of_rows and port["device_owner"].startswith("compute:"):
            hosts += api.binding_hosts(port)
        described.append(
            {
                "id": port["id"],
                "mac": port["mac_address"].lower(),
                "instance_id": port["device_id"],
                "project_id": port.get("project_id") or port["tenant_id"],
                "host": hosts[0],
                "expected_here": not here.isdisjoint(map(_short, hosts)),
            }
        )
    return described


def ask(questions: Questions) -> Dict[str, Any]:
    look = questions.look or {}
    subjects = look["subjects"]
    answers = {"as_of": look["observed_at"], "error": "", "asked_port_ids": [], "asked_macs": [], "ports": []}
    seen_by_host = [look.get("hostname"), look.get("agent", {}).get("neutron_host")]
    host_names = sorted({str(name) for name in [*questions.host_names, *seen_by_host] if name})
    try:
        api = NeutronApi(questions.cloud, questions.timeout, questions.admin_role)
        ports = _describe(api, host_names, subjects["port_ids"], subjects["macs"])
    except NoWitness as error:
        return {**answers, "error": str(error)}
    except Exception as error:
        # The libraries' messages may quote clouds.yaml or a URL with a password, so only the kind is passed on.
        return {**answers, "error": f"{type(error).__name__}; try the same credentials with `openstack port list`"}
    return {**answers, "asked_port_ids": subjects["port_ids"], "asked_macs": subjects["macs"], "ports": ports}
