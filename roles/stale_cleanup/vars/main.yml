---
__stale_cleanup_asks_neutron: "{{ __stale_cleanup_settings.asks_neutron }}"
# If the first look failed, Neutron was not asked, and rows are held.
__stale_cleanup_answers: "{{ __neutron_ovs_reply.answers | default({'error': 'the first look at the host failed'}) }}"
__stale_cleanup_new_id: >-
  {{ 'awx-%s' % (neutron_ovs_result_proposal.workflow | default(awx_workflow_job_id) | default(awx_job_id)) if awx_job_id is defined
     else now(utc=true, fmt='%Y%m%dT%H%M%SZ-') ~ '%04x' % (65536 | random) }}
# What is approved for a resync is hosts, and it has chosen them before it rewires.
__stale_cleanup_approval: >-
  {{ lookup('fleetops.neutron_ovs.approval', stale_cleanup_approved_from)
     if stale_cleanup_approved_from and not __stale_cleanup_for_resync | default(false) else {} }}
