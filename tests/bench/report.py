"""The report for 5,000 hosts, in all its forms."""

import json
from statistics import median

from ansible_collections.fleetops.neutron_ovs.plugins.plugin_utils._report import artifacts, document, files, table
from ansible_collections.fleetops.neutron_ovs.plugins.plugin_utils._report.commands import Commands
from lab.fleets import fleet
from lab.shell import say

from .figures import seconds, show


def run():
    results = fleet(5000)
    text = json.dumps(results)

    def build():
        report = document.build(results, "audit", Commands(), check_mode=False)
        return files.render(report, report), table.lines(report), artifacts.of(report)

    loads, builds = zip(*((seconds(lambda: json.loads(text)), seconds(build)) for _ in range(5)), strict=True)
    say("5,000 hosts, a fifth of them leaking; medians of 5")
    show("report", median(builds), "s", ("loading the results", median(loads)), limit=10)
