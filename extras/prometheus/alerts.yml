---
groups:
  - name: neutron-ovs
    rules:
      - alert: NeutronOvsTooOpen
        expr: neutron_ovs_too_open > 0
        labels: {severity: critical}
        annotations:
          summary: Ports on {{ $labels.instance }} let through what Neutron does not allow. The report names them and their cure.
      - alert: NeutronOvsDroppingTraffic
        expr: neutron_ovs_dropping_macs > 0
        labels: {severity: critical}
        annotations:
          summary: Leftover flows on {{ $labels.instance }} drop a VM's traffic. Run the playbook cleanup there.
      - alert: NeutronOvsHurtVms
        expr: neutron_ovs_hurt_vms > 0
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} black-holes or cuts off {{ $value }} of the fleet's VMs. The report names them."
      - alert: NeutronOvsWatcherHalted
        expr: neutron_ovs_watcher_halted > 0
        labels: {severity: critical}
        annotations:
          summary: The watcher on {{ $labels.instance }} cleans no more, since a check failed. Read the journal of its unit.
      - alert: NeutronOvsWatcherSilent
        expr: neutron_ovs_watcher_alive_timestamp_seconds > 0 and time() - neutron_ovs_watcher_alive_timestamp_seconds > 900
        labels: {severity: warning}
        annotations:
          summary: The watcher on {{ $labels.instance }} has died. Read the journal of its unit.
      - alert: NeutronOvsWatcherFailing
        expr: neutron_ovs_watcher_failing > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The watcher on {{ $labels.instance }} cannot look at the switch. Read the journal of its unit.
      - alert: NeutronOvsWatcherBurst
        expr: neutron_ovs_watcher_waiting_ports > 0
        labels: {severity: warning}
        annotations:
          summary: More than max_ports leaked at once on {{ $labels.instance }}. Audit it, then clean up with a higher max_ports.
      - alert: NeutronOvsStaleEntries
        expr: neutron_ovs_stale_entries > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: There are stale {{ $labels.kind }} on {{ $labels.instance }}. Read the report, then approve a clean-up.
      - alert: NeutronOvsFixLost
        expr: neutron_ovs_agent_fix{state="lost"} == 1
        labels: {severity: warning}
        annotations:
          summary: An upgrade took the agent's fix from {{ $labels.instance }}. Run the playbook patch_agent.
      - alert: NeutronOvsJobStopped
        expr: time() - neutron_ovs_last_success_timestamp_seconds > 36 * 3600
        labels: {severity: warning}
        annotations:
          summary: No run has inspected {{ $labels.instance }} for 36 hours. Check the nightly job.
      - alert: NeutronOvsNoMetrics
        expr: absent(neutron_ovs_last_success_timestamp_seconds)
        for: 36h
        labels: {severity: warning}
        annotations:
          summary: No host reports. Check the nightly job and neutron_ovs_textfile_dir.
