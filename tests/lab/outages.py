"""Makes an agent lose messages, as it does when RabbitMQ has an outage."""

import contextlib
import ipaddress
import time

from .host import Host, address_of
from .shell import wait_for

_CUT = "OUTPUT -p tcp --dport 5672 -j REJECT --reject-with tcp-reset"
_CLOSES = """[rabbit_networking:close_connection(P, "outage") || P <- rabbit_networking:connections(),
    rabbit_networking:connection_info(P, [peer_host]) == [{{peer_host, {{0, 0, 0, 0, 0, 65535, {}, {}}}}}]]."""
_PURGES = """[rabbit_amqqueue:purge(Q) || Q <- rabbit_amqqueue:list(),
    rabbit_amqqueue:info(Q, [consumers]) == [{consumers, 0}]]."""


@contextlib.contextmanager
def losing_messages(host, rabbitmq_restarts=False):
    """A cut alone loses nothing, since the agent's queues wait for it."""
    controller = Host("novs-controller")
    host.sh(f"iptables -I {_CUT}")
    try:
        if rabbitmq_restarts:
            controller.sh("rabbitmqctl stop_app; rabbitmqctl start_app; sleep 10")
        else:
            halves = divmod(int(ipaddress.ip_address(address_of(host.name))), 1 << 16)  # RabbitMQ has it as IPv6.
            controller.sh(f"rabbitmqctl eval '{_CLOSES.format(*halves)}'")
        yield
        time.sleep(3)
        controller.sh(f"rabbitmqctl eval '{_PURGES}'")
    finally:
        host.sh(f"iptables -D {_CUT}")
    # It has a connection for each topic, and they come back one by one.
    sockets = "ss -Htn state established dport 5672 | wc -l"
    wait_for("the agent to connect again", lambda: int(host.sh(sockets)) > 3, timeout=90)
    time.sleep(10)
