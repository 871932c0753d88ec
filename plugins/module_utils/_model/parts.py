"""Parts of the evidence that a live host always gives, and that a sosreport or a paste may lack."""

EVERY_ROW = "every row"  # Of all bridges, so that a port which is not listed does not exist.
EVERY_PORT = "every port"  # Of the integration bridge, each with its number.
PEERS = "peers"  # Of the patch ports.
DUMP_END = "end of the dump"  # Of the integration bridge's flows.
QOS_ROWS = "QoS rows"
