---
# No question has a default: an answer is an extra variable, and would override the inventory.
__only:
  variable: neutron_ovs_only
  question_name: Only these MACs, ports or instances (comma-separated)
  type: text
  required: false
__max_ports:
  variable: neutron_ovs_max_ports
  question_name: Most stale ports to remove on one host
  type: integer
  required: false
  min: 0
  max: 100000
__rewire:
  variable: neutron_ovs_rewire
  question_name: Rewire miswired ports
  type: multiplechoice
  choices: ["no", "yes"]
  required: false
__max_batch:
  variable: neutron_ovs_max_batch
  question_name: Most agents to restart at one time
  type: integer
  required: false
  min: 1
  max: 1000
__restart:
  variable: neutron_ovs_restart
  question_name: Which agents to restart
  type: multiplechoice
  choices: [needed, remembering, always]
  required: false
__run_id:
  variable: neutron_ovs_run_id
  question_name: The run to undo (leave empty to list the runs)
  type: text
  required: false

__templates:
  - name: audit
    playbook: audit
    may_slice: true
    extra_vars: {neutron_ovs_fail_when: totals.needs_action}
    survey: ["{{ __only }}"]
  - name: clean up
    playbook: cleanup
    may_slice: true
    survey: ["{{ __only }}", "{{ __max_ports }}", "{{ __rewire }}"]
  - name: clean up what was approved
    playbook: cleanup
    may_slice: true
    extra_vars: {neutron_ovs_approved_from: artifacts}
  - name: undo a clean-up
    playbook: restore
    may_slice: true
    survey: ["{{ __run_id }}"]
  - name: remediate
    playbook: remediate
    survey: ["{{ __max_ports }}", "{{ __max_batch }}"]
  - name: patch the agent
    playbook: patch_agent
    survey: ["{{ __max_batch }}", "{{ __restart }}"]
  - name: unpatch the agent
    playbook: unpatch_agent
    survey: ["{{ __max_batch }}"]
