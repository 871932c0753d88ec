# One image for every lab host. Nothing starts by itself: lab-init picks a host's role.
ARG BASE
FROM ${BASE} AS software
ENV container=docker DEBIAN_FRONTEND=noninteractive

RUN printf '#!/bin/sh\nexit 101\n' > /usr/sbin/policy-rc.d && chmod +x /usr/sbin/policy-rc.d \
 && echo force-unsafe-io > /etc/dpkg/dpkg.cfg.d/fast \
 && apt-get update -qq \
 && apt-get install -qq -y --no-install-recommends \
    ca-certificates conntrack dbus docker.io ethtool gcc iproute2 ipset iptables iputils-arping \
    iputils-ping libc6-dev libvirt-clients libvirt-daemon-system mariadb-server \
    neutron-openvswitch-agent openssh-server openvswitch-switch ovn-central ovn-host procps \
    python3-apt python3-dev python3-pymysql python3-venv qemu-system-x86 rabbitmq-server rpm sudo >/dev/null \
 && apt-get clean

# The machine's own trust store, for networks that inspect TLS.
COPY ca-bundle.crt /etc/lab-ca-bundle.crt
ENV SSL_CERT_FILE=/etc/lab-ca-bundle.crt PIP_CERT=/etc/lab-ca-bundle.crt

COPY conda_install.py stein-constraints.txt /tmp/
RUN python3 -m venv /tmp/rattler && /tmp/rattler/bin/pip install -q py-rattler \
 && /tmp/rattler/bin/python /tmp/conda_install.py /opt/python3.6 'python 3.6.* *_cpython' pip \
 && /opt/python3.6/bin/python -m venv /openstack/venvs/neutron-14 \
 && /openstack/venvs/neutron-14/bin/pip install -q -U pip wheel 'setuptools<58' \
 && /openstack/venvs/neutron-14/bin/pip install -q -c /tmp/stein-constraints.txt neutron pymysql \
 && rm -rf /tmp/rattler /root/.cache

RUN python3 -m venv /openstack/venvs/neutron-29 \
 && /openstack/venvs/neutron-29/bin/pip install -q neutron==29.0.0 pymysql pyuwsgi eventlet && rm -rf /root/.cache

# For the host that boots as a guest of QEMU, and so has the kernel datapath.
RUN apt-get install -qq -y --no-install-recommends e2fsprogs linux-image-cloud-amd64 >/dev/null && apt-get clean

COPY bin/lab-configure /usr/local/sbin/
RUN lab-configure databases

STOPSIGNAL SIGKILL
CMD ["/usr/local/sbin/lab-init"]

FROM software AS node
# A later release of Stein, whose direct egress has flows of its own. It runs on the libraries of 14.0.0.
RUN /openstack/venvs/neutron-14/bin/pip install -q --no-cache-dir --no-deps --target /opt/neutron-14.4 neutron==14.4.0
COPY bin/ /usr/local/sbin/
RUN lab-configure image

# With what only `make test-all` needs.
FROM software AS extras
RUN apt-get install -qq -y --no-install-recommends crun curl dnsmasq-base haproxy keepalived podman python3-keystone >/dev/null && apt-get clean \
 && /openstack/venvs/neutron-29/bin/pip install -q --no-deps --no-cache-dir neutron-fwaas==25.0.0 tap-as-a-service==18.0.0
COPY bin/ /usr/local/sbin/
RUN lab-configure image

# With what Neutron's own unit tests import.
FROM node AS neutron-tests
ARG TEST_TOOLS="ddt fixtures oslotest testresources testscenarios testtools webtest"
RUN /openstack/venvs/neutron-14/bin/pip install -q --no-cache-dir -c /tmp/stein-constraints.txt mock==2.0.0 $TEST_TOOLS \
 && /openstack/venvs/neutron-29/bin/pip install -q --no-cache-dir $TEST_TOOLS
