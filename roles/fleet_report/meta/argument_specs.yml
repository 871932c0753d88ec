---
# Written by `make generate`. The settings are declared in plugins/.
argument_specs:
  main:
    short_description: Report on the fleet as a table, JSON, CSV, HTML, metrics and AWX artifacts
    description:
      - Most options have a twin that starts with C(neutron_ovs_), which is the one to set in an inventory.
    examples: "- hosts: compute\n  become: true\n  roles:\n    - fleetops.neutron_ovs.stale_audit\n    - role: fleetops.neutron_ovs.fleet_report\n     \
      \ fleet_report_dir: /srv/reports\n"
    options:
      fleet_report_playbook:
        description:
          - What the report and its artifacts are named after.
        type: str
        default: audit
      fleet_report_from_slices:
        description:
          - 'For the playbook awx_review: see the module''s option of this name.'
        type: dict
        default: {}
      fleet_report_sosreports:
        description:
          - Results of ovs_sosreport_info to report on in place of the play's hosts.
        type: list
        elements: dict
        default: []
      fleet_report_textfile_dir:
        description:
          - node_exporter's textfile folder on each host. Empty writes no metrics.
          - The variable C(neutron_ovs_textfile_dir) sets it for every role.
        type: str
        default: ''
      fleet_report_keep_days:
        description:
          - Days for which the history keeps a run. The record of a change is kept for good.
          - The variable C(neutron_ovs_keep_days) sets it for every role.
        type: int
        default: 90
      fleet_report_fleet:
        description:
          - The region or cloud that the hosts belong to. Reports, journals and approvals carry it.
          - The variable C(neutron_ovs_fleet) sets it for every role.
        type: str
        default: ''
      fleet_report_note:
        description:
          - Free text, such as a ticket's number. Reports and journals keep it.
          - The variable C(neutron_ovs_note) sets it for every role.
        type: str
        default: ''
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
          - shared_vlan
          - no_tunnels
      fleet_report_dir:
        description:
          - The folder on the controller for the reports and their history. Empty writes none.
          - The variable C(neutron_ovs_report_dir) sets it for every role.
        type: str
        default: neutron-ovs-report
      fleet_report_host:
        description:
          - A host that gets a copy of the files. Under AWX, it keeps the history.
          - The variable C(neutron_ovs_report_host) sets it for every role.
        type: str
        default: ''
      fleet_report_host_dir:
        description:
          - The folder on that host.
          - The variable C(neutron_ovs_report_host_dir) sets it for every role.
        type: str
        default: /var/lib/neutron-ovs-report
      fleet_report_webhook:
        description:
          - An address to which the summary is posted as JSON when there is something new.
          - The variable C(neutron_ovs_webhook) sets it for every role.
        type: str
        default: ''
      fleet_report_mail:
        description:
          - Options of community.general.mail, such as to and host, for a mail when there is something new.
          - The variable C(neutron_ovs_mail) sets it for every role.
        type: dict
        default: {}
      fleet_report_select:
        description:
          - JMESPath over the report that picks what is shown.
          - The variable C(neutron_ovs_select) sets it for every role.
        type: str
        default: ''
      fleet_report_fail_when:
        description:
          - JMESPath over the report that fails the job when it is true.
          - The variable C(neutron_ovs_fail_when) sets it for every role.
        type: str
        default: ''
