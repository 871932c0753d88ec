# AWX from source, with the real receptor. It has no container engine: see `runner`.
ARG BASE
FROM ${BASE}
ENV DEBIAN_FRONTEND=noninteractive LANG=C.UTF-8

RUN apt-get update -qq && apt-get install -qq -y --no-install-recommends \
    ca-certificates g++ git libldap2-dev libpq-dev libsasl2-dev libxmlsec1-dev openssh-client pkg-config postgresql \
    python3-dev python3-venv redis-server rsync >/dev/null

# Debian 13 has receptor, and its binary runs on 12.
RUN sed -i 's/bookworm/trixie/' /etc/apt/sources.list && apt-get update -qq && cd /tmp && apt-get download receptor \
 && dpkg-deb --extract receptor_*.deb receptor && cp receptor/usr/bin/receptor /usr/local/bin/

COPY ca-bundle.crt /etc/lab-ca-bundle.crt
ENV SSL_CERT_FILE=/etc/lab-ca-bundle.crt PIP_CERT=/etc/lab-ca-bundle.crt

COPY awx /src/awx
COPY dab /src/dab
RUN python3 -m venv /opt/awx && python3 -m venv /opt/jobs && /opt/awx/bin/pip install -q uv \
 && install="/opt/awx/bin/uv pip install -q --no-cache --python" \
 && $install /opt/jobs 'ansible-core==2.16.*' ansible-runner==2.4.0 \
 && grep -vE '^(uwsgi|pip=|maturin|cython|setuptools-rust)' /src/awx/requirements/requirements.txt > /tmp/wanted.txt \
 && $install /opt/awx -r /tmp/wanted.txt certifi ansible-runner==2.4.0 python3-saml==1.16.0 \
 && SETUPTOOLS_SCM_PRETEND_VERSION=2024.7.1 $install /opt/awx --no-deps /src/dab \
 && cd /src/awx && rm awx/devonly.py && echo 24.6.1 > VERSION \
 && SETUPTOOLS_SCM_PRETEND_VERSION=24.6.1 $install /opt/awx --no-deps --no-build-isolation --editable . \
 && sed -i 's/if settings.IS_K8S and instance.instance_group.is_container_group:/if True:/' awx/main/tasks/jobs.py \
 && sed -i 's/return str(resolved_path).replace.*/return str(resolved_path)/' awx/main/utils/execution_environments.py

ENV PATH=/opt/jobs/bin:/opt/awx/bin:$PATH
COPY settings.py /etc/tower/
COPY stores /usr/local/bin/
RUN mkdir -p /var/lib/awx/projects /var/lib/awx/job_status /var/log/tower && stores start \
 && su postgres -c 'createuser --superuser root; createdb awx' && awx-manage migrate >/dev/null \
 && awx-manage createsuperuser --noinput --username admin --email admin@example.org \
 && awx-manage provision_instance --hostname awx-1 --node_type hybrid \
 && awx-manage register_queue --queuename controlplane --instance_percent 100 \
 && awx-manage register_queue --queuename default --instance_percent 100 \
 && awx-manage register_default_execution_environments && awx-manage setup_managed_credential_types \
 && awx-manage create_oauth2_token --user admin | tail -n 1 > /etc/tower/token && stores stop

COPY receptor.conf /etc/receptor/
COPY runner start webhooks.py /usr/local/bin/
CMD ["start"]
