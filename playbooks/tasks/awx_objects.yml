---
- name: Create the execution environment
  awx.awx.execution_environment:
    name: "{{ __name }}"
    organization: "{{ __organization }}"
    image: "{{ neutron_ovs_awx_image }}"

- name: Create the project
  awx.awx.project:
    name: "{{ __name }}"
    organization: "{{ __organization }}"
    scm_type: git
    scm_url: "{{ neutron_ovs_awx_scm_url }}"
    scm_branch: "{{ neutron_ovs_awx_scm_branch | default('main') }}"
    credential: "{{ neutron_ovs_awx_scm_credential | default(omit) }}"
    default_environment: "{{ __name }}"
    wait: true

- name: Create the job templates
  awx.awx.job_template:
    name: "{{ __name }}: {{ item.name }}"
    organization: "{{ __organization }}"
    project: "{{ __name }}"
    playbook: playbooks/{{ item.playbook }}.yml
    inventory: "{{ neutron_ovs_awx_inventory }}"
    credentials: "{{ neutron_ovs_awx_credentials }}"
    execution_environment: "{{ __name }}"
    forks: "{{ neutron_ovs_awx_forks | default(25) }}"
    # Each slice of a rollout would have its own canaries and its own failure budget.
    job_slice_count: "{{ neutron_ovs_awx_slices | default(1) if item.may_slice | default(false) else 1 }}"
    ask_limit_on_launch: true
    ask_job_type_on_launch: true
    extra_vars: "{{ item.extra_vars | default({}) | combine(neutron_ovs_awx_extra_vars | default({})) }}"
    survey_enabled: "{{ item.survey is defined }}"
    survey_spec: "{{ {'name': item.name, 'description': '', 'spec': item.survey} if item.survey is defined else omit }}"
    notification_templates_error: "{{ neutron_ovs_awx_notifications | default(omit) }}"
  loop: "{{ __templates }}"
  loop_control:
    label: "{{ item.name }}"

- name: Create the workflow
  awx.awx.workflow_job_template:
    name: "{{ __name }}: nightly"
    organization: "{{ __organization }}"
    notification_templates_approvals: "{{ neutron_ovs_awx_notifications | default(omit) }}"
    workflow_nodes:
      # The audit fails when something needs action, so a quiet night asks for no approval.
      - identifier: audit
        unified_job_template: &audit
          name: "{{ __name }}: audit"
          type: job_template
          organization: {name: "{{ __organization }}"}
        related:
          failure_nodes: [{identifier: approval}]
      - identifier: approval
        unified_job_template:
          name: "{{ __name }}: remove what the audit found?"
          description: Only findings of this audit that are still stale are removed.
          type: workflow_approval
          timeout: 72000  # It lapses before the next night's run.
        related:
          success_nodes: [{identifier: cleanup}]
      - identifier: cleanup
        unified_job_template:
          name: "{{ __name }}: clean up what was approved"
          type: job_template
          organization: {name: "{{ __organization }}"}
        related:
          always_nodes: [{identifier: second-audit}]
      - identifier: second-audit
        unified_job_template: *audit

- name: Schedule it
  awx.awx.schedule:
    name: "{{ __name }}: nightly"
    organization: "{{ __organization }}"
    unified_job_template: "{{ __name }}: nightly"
    rrule: "{{ neutron_ovs_awx_rrule | default('DTSTART;TZID=UTC:20260101T020000 RRULE:FREQ=DAILY;INTERVAL=1') }}"
