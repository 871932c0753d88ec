"""Neutron's API, as an administrator sees it. Whatever goes wrong, the answer is never "there is none"."""

import contextlib
import functools
from typing import Any, Dict, Iterator, List, Mapping, Sequence, Set

from ...module_utils._base.json_form import Json
from ...module_utils._model.catalog import FIELDS
from .._run.groups import CredentialSettings

BATCH = 100  # Values in one URL; proxies commonly allow 8 KB.
PAGE = 500
_RESUMPTIONS = 10

# Unless clouds.yaml says otherwise. A load balancer answers so while an API server restarts.
RETRIES = {"connect_retries": 2, "status_code_retries": 2, "retriable_status_codes": [502, 503, 504]}
_PLAINER = {"DiscoveryFailure": "ConnectFailure (no OpenStack API answers at that address)"}


class NeutronUnavailable(Exception):
    """Neutron cannot be asked, or is not to be believed. The message is safe to log."""


class NotFound(NeutronUnavailable):
    pass


def _wait_when_throttled(session: Any, longest: int) -> None:
    """Below openstacksdk, whose own retries leave out Keystone and ignore Retry-After."""
    from urllib3.util import Retry

    class Patient(Retry):
        def parse_retry_after(self, retry_after: str) -> float:
            return min(super().parse_retry_after(retry_after), longest)

    for adapter in session.adapters.values():
        adapter.max_retries = Patient(
            total=4, connect=0, read=False, other=0, allowed_methods=None,
            status_forcelist=[429], backoff_factor=0.5, raise_on_status=False,
        )  # fmt: skip


@contextlib.contextmanager
def _safely_worded() -> Iterator[None]:
    try:
        yield
    except NeutronUnavailable:
        raise
    except Exception as error:
        # The libraries' messages may quote clouds.yaml or a URL with a password, so only the kind is passed on.
        status = getattr(error, "status_code", None) or getattr(error, "http_status", None)
        kind = _PLAINER.get(type(error).__name__, type(error).__name__) + (f" (HTTP {status})" if status else "")
        sort = NotFound if status == 404 else NeutronUnavailable
        raise sort(f"{kind}; try the same credentials with `openstack port list`") from None


class NeutronApi:
    is_system_scoped = False

    def __init__(self, cloud: Any, timeout: int, admin_role: str) -> None:
        try:
            import openstack
        except ImportError as error:
            raise NeutronUnavailable("openstacksdk is not installed on the controller") from error
        arguments = cloud if isinstance(cloud, Mapping) else {"cloud": cloud or None}
        region = openstack.config.get_cloud_region(**{"api_timeout": timeout, **arguments})
        region.config = {**RETRIES, **region.config}
        _wait_when_throttled(region.get_session().session, timeout)
        auth = region.get_auth()
        # Other roles are shown their own project's ports alone, with no sign that any are left out.
        if hasattr(auth, "get_access"):
            access = auth.get_access(region.get_session())
            self.is_system_scoped = access.system_scoped
            if admin_role.lower() not in {role.lower() for role in access.role_names}:
                raise NeutronUnavailable(
                    f"the credentials lack the role {admin_role}, so they cannot see every project's ports"
                )
        self._network = openstack.connection.Connection(config=region).network

    def _page(self, path: str, query: Mapping[str, Any]) -> Json:
        """As plain JSON. openstacksdk's own objects cost more than the request."""
        from openstack.exceptions import raise_from_response

        with _safely_worded():
            response = self._network.get(f"/{path}", params=query)
            raise_from_response(response)
            page: Json = response.json()
            return page

    def all(self, resource: str, path: str = "", **filters: Any) -> List[Json]:
        """Every page. The links to the next one often name a server behind the load balancer, so they are not used."""
        query = {"fields": FIELDS.get(resource, []), "limit": PAGE, **filters}
        found: Dict[str, Json] = {}
        resumptions = 0
        while True:
            marker = {"marker": next(reversed(found))} if found else {}
            try:
                page = self._page(path or resource.replace("_", "-"), {**query, **marker})
            except NotFound:
                if not found or resumptions == _RESUMPTIONS:
                    raise
                found.popitem()  # The last one of the page has just been deleted.
                resumptions += 1
                continue
            with _safely_worded():
                known = len(found)
                found.update({each["id"]: each for each in page[resource]})
                if not page[resource] or not any(link["rel"] == "next" for link in page.get(f"{resource}_links", ())):
                    return list(found.values())
            if len(found) == known:
                raise NeutronUnavailable(f"it gives the same page of {resource} again and again")

    @functools.cached_property
    def extensions(self) -> Set[str]:
        page = self._page("extensions", {"limit": PAGE})
        with _safely_worded():
            return {each["alias"] for each in page["extensions"]}

    def having(self, resource: str, field: str, values: Sequence[str], **filters: Any) -> List[Json]:
        if field == "fixed_ips":  # Neutron 14 fails if it is to page these.
            values, filters = [f"ip_address={each}" for each in values], {**filters, "limit": None}
        batches = (values[start : start + BATCH] for start in range(0, len(values), BATCH))
        return [each for batch in batches for each in self.all(resource, "", **{field: batch}, **filters)]


@contextlib.contextmanager
def connected(credentials: CredentialSettings) -> Iterator[NeutronApi]:
    """Raises NeutronUnavailable, also for an answer that lacks a field."""
    with _safely_worded():
        yield NeutronApi(credentials.cloud, credentials.timeout, credentials.admin_role)
