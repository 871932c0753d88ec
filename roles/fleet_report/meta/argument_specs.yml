---
# Written by `make generate`. The settings are declared in plugins/.
argument_specs:
  main:
    short_description: Report on the fleet as a table, JSON, CSV, HTML, metrics and AWX artifacts
    options:
      fleet_report_playbook:
        description:
          - What the report and its artifacts are named after.
        type: str
        default: audit
      fleet_report_sosreports:
        description:
          - Results of ovs_sosreport_info to report on in place of the play's hosts.
        type: list
        elements: dict
        default: []
      fleet_report_accept_risks:
        description:
          - Preflight refusals to override.
          - The variable C(neutron_ovs_accept_risks) sets it for every role.
        type: list
        elements: str
        default: []
        choices:
          - unreachable
          - unhealthy
          - rabbitmq
          - drop_flows_on_start
          - ovs_cleanup
          - staged_config
      fleet_report_dir:
        description:
          - The folder on the controller for the JSON, CSV and HTML. Empty writes none.
          - The variable C(neutron_ovs_report_dir) sets it for every role.
        type: str
        default: neutron-ovs-report
      fleet_report_host:
        description:
          - A host to which the files are also copied.
          - The variable C(neutron_ovs_report_host) sets it for every role.
        type: str
      fleet_report_host_dir:
        description:
          - The folder on that host.
          - The variable C(neutron_ovs_report_host_dir) sets it for every role.
        type: str
        default: /var/lib/neutron-ovs-report
      fleet_report_select:
        description:
          - JMESPath over the report that picks what is shown.
          - The variable C(neutron_ovs_select) sets it for every role.
        type: str
      fleet_report_fail_when:
        description:
          - JMESPath over the report that fails the job when it is true.
          - The variable C(neutron_ovs_fail_when) sets it for every role.
        type: str
      fleet_report_textfile_dir:
        description:
          - node_exporter's textfile folder on each host. Empty writes no metrics.
          - The variable C(neutron_ovs_textfile_dir) sets it for every role.
        type: str
