"""A real Keystone, in front of further API servers of the lab's Neutron."""

import contextlib
import json

import openstack

from . import images
from .host import address_of, container
from .shell import run, wait_for

PASSWORD = "s3cret-word"
DOMAINS = {"user_domain_id": "default", "project_domain_id": "default"}


class Keystone:
    def __init__(self, address):
        self.address, self.url = address, f"http://{address}:5000/v3"
        self.admin = self.connect("admin")

    def connect(self, user, **options):
        credentials = self.password(user, project_name="admin")
        connection = openstack.connect(load_yaml_config=False, load_envvars=False, **credentials, **options)
        connection.session.session.trust_env = False
        return connection

    def password(self, user, **scope):
        domains = DOMAINS if "project_name" in scope else {"user_domain_id": "default"}
        auth = {"auth_url": self.url, "username": user, "password": PASSWORD, **domains, **scope}
        return {"auth_type": "v3password", "auth": auth}

    def publish(self, release):
        """Each release is a region."""
        identity = self.admin.identity
        service = identity.find_service("neutron") or identity.create_service(name="neutron", type="network")
        identity.create_region(id=f"neutron-{release}")
        url = f"http://{self.address}:97{release}"
        identity.create_endpoint(service_id=service.id, interface="public", region_id=f"neutron-{release}", url=url)

    def add_user(self, role):
        """Named after the one role that it has, on a project and on the system."""
        identity = self.admin.identity
        user, role = identity.create_user(name=role, password=PASSWORD), identity.find_role(role)
        role = role or identity.create_role(name=user.name)
        identity.assign_project_role_to_user(self.admin.current_project_id, user, role)
        identity.assign_system_role_to_user(user, role, "all")

    def application_credential(self, name, **limits):
        made = self.admin.identity.create_application_credential(
            self.admin.current_user_id, name, secret=f"s3cret-{name}", **limits
        )
        auth = {"application_credential_id": made.id, "application_credential_secret": made.secret}
        return {"auth_type": "v3applicationcredential", "auth": {"auth_url": self.url, **auth}}


def clouds_file(folder, release, credentials):
    """The environment in which these are the cloud `lab`."""
    path = folder / "clouds.yaml"
    path.write_text(json.dumps({"clouds": {"lab": {**credentials, "region_name": f"neutron-{release}"}}}))
    return {"OS_CLIENT_CONFIG_FILE": str(path), "no_proxy": "*"}


@contextlib.contextmanager
def keystone(*releases):
    address, image = address_of("novs-controller"), images.build("extras")
    command = ["lab-keystone", address, PASSWORD, *map(str, releases)]
    with container("novs-keystone", image, "--network=container:novs-controller", command=command) as host:
        for port in (5000, *(9700 + release for release in releases)):
            listens = f"exec 3<>/dev/tcp/{address}/{port}"
            wait_for(f"port {port}", lambda listens=listens: not host.succeeds("true") or host.succeeds(listens), 240)
        assert host.succeeds("true"), run("docker", "logs", "--tail=40", host.name).stdout
        service = Keystone(address)
        for release in releases:
            service.publish(release)
        for role in ("member", "reader", "service"):
            service.add_user(role)
        yield service
