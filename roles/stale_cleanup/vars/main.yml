---
__stale_cleanup_asks_neutron: "{{ stale_cleanup_api | fleetops.neutron_ovs.asks_neutron(stale_cleanup_cloud) }}"
# What appears between a clean first look and the clean-up was not asked about, and its rows are held.
__stale_cleanup_no_answers: {as_of: "{{ stale_cleanup_look.observed_at | default(0) }}", asked_port_ids: [], ports: []}
__stale_cleanup_answers: "{{ __stale_cleanup_witness.answers | default(__stale_cleanup_no_answers) }}"
__stale_cleanup_new_id: >-
  {{ 'awx-%s' % (neutron_ovs_result_proposal.workflow | default(awx_workflow_job_id) | default(awx_job_id)) if awx_job_id is defined
     else now(utc=true, fmt='%Y%m%dT%H%M%SZ-') ~ '%04x' % (65536 | random) }}
__stale_cleanup_approved: "{{ query('fleetops.neutron_ovs.approved_findings', stale_cleanup_approved_from) if stale_cleanup_approved_from else [] }}"
