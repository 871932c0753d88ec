"""Runs on the host: has the agent's own trunk manager make a trunk's patch ports."""

import json
import sys

from neutron.conf.agent import common, ovs_conf, ovsdb_api
from neutron.conf.plugins.ml2.drivers import ovs_conf as agent_conf
from oslo_config import cfg

for register in (agent_conf.register_ovs_agent_opts, ovs_conf.register_ovs_agent_opts):
    register()
ovsdb_api.register_ovsdb_api_opts()
common.register_root_helper(cfg.CONF)
cfg.CONF(["--config-file", "/etc/neutron/neutron.conf"])

from neutron.agent.common import ovs_lib  # noqa: E402
from neutron.services.trunk.drivers.openvswitch.agent import trunk_manager  # noqa: E402

trunk, (parent, mac), subports = json.loads(sys.argv[1])
manager = trunk_manager.TrunkManager(ovs_lib.OVSBridge("br-int"))
manager.create_trunk(trunk, parent, mac)
for subport in subports:
    manager.add_sub_port(trunk, *subport)
