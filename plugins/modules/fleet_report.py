#!/usr/bin/python
# Copyright: the fleetops.neutron_ovs contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: fleet_report
short_description: Build the fleet report from what this collection's roles found
version_added: 1.0.0
description:
  - The work behind the role C(fleet_report). Use it once for all hosts, with C(run_once).
  - Runs on the controller, and writes its files in check mode too.
author: fleetops.neutron_ovs contributors (@fleetops)
options:
  hosts: {description: The inventory hosts to report on., type: list, elements: str, default: []}
  sosreports:
    description: The C(results) of a loop of M(fleetops.neutron_ovs.ovs_sosreport_info) over paths.
    type: list
    elements: dict
    default: []
  playbook: {description: What the report and its artifacts are named after., type: str, default: audit}
  directory: {description: Where the files go on the controller. Without it none are written., type: path}
  file_name: {description: The files' name without a suffix. By default O(playbook)., type: str}
  select: {description: JMESPath that picks what is shown., type: str}
  fail_when: {description: JMESPath that adds to RV(problems) when it is true., type: str}
  stopped:
    description: Why the run stopped early. The hosts that it did not reach are then not audited, and not failed.
    type: str
    version_added: 1.1.0
  with_metrics: {description: Return RV(metrics)., type: bool, default: false}
  excuse_unreachable: {description: Excuse unreachable hosts., type: bool, default: false, version_added: 1.1.0}
  keep_days: {description: Days for which the history keeps a run., type: int, default: 90, version_added: 1.1.0}
  history_dir:
    description: Keep the history in this folder of the host to which the task is delegated, and not in O(directory).
    type: str
    version_added: 1.1.0
  from_slices:
    description:
      - Report on what the slices of an earlier AWX job handed on, and say what a clean-up would cure.
      - Give the C(kinds), C(rewire) and C(max_ports) of that clean-up.
    type: dict
    version_added: 1.1.0
attributes:
  check_mode: {description: Can run in check mode., support: full}
  diff_mode: {description: Shows what changes in diff mode., support: none}
"""

EXAMPLES = r"""
- name: Build the report
  fleetops.neutron_ovs.fleet_report:
    hosts: "{{ ansible_play_hosts_all }}"
    directory: /srv/reports
  run_once: true
  register: report
"""

RETURN = r"""
markdown: {description: The summary as Markdown., returned: success, type: str, version_added: 1.1.0}
has_news: {description: Whether there is something new., returned: success, type: bool, version_added: 1.1.0}
messages:
  description: For each way of delivery that is owed one, its C(subject), C(body) and the C(notices) that it settles.
  returned: success
  type: dict
  version_added: 1.2.0
history_files: {description: This run's files in the history., returned: success, type: list, version_added: 1.1.0}
ending:
  description: The C(failures) by host, the C(problems) that are no host's, and the C(hosts) of the last play.
  returned: success
  type: dict
  version_added: 1.1.0
lines: {description: The table and the summary for a terminal., returned: success, type: list, elements: str}
files: {description: The files written., returned: success, type: list, elements: str}
totals: {description: The report's totals., returned: success, type: dict}
host_errors: {description: Why each failed or unreachable host is so., returned: success, type: dict}
unreachable_hosts: {description: Those that were merely unreachable., returned: success, type: list, elements: str}
problems: {description: Other reasons to fail the job., returned: success, type: list, elements: str}
artifacts:
  description: The job's artifacts. The task also hands them on, as M(ansible.builtin.set_stats) would.
  returned: success
  type: dict
metrics: {description: The Prometheus textfile of each host that was inspected., returned: success, type: dict}
"""
