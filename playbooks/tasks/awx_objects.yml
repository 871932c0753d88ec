---
- name: Create the execution environment
  awx.awx.execution_environment:
    name: "{{ __awx.execution_environment.name }}"
    organization: "{{ __awx.execution_environment.organization }}"
    image: "{{ __awx.execution_environment.image }}"
    pull: "{{ __awx.execution_environment.pull }}"
    credential: "{{ __awx.execution_environment.credential | default(omit) }}"

- name: Create the project
  awx.awx.project:
    name: "{{ __awx.project.name }}"
    organization: "{{ __awx.project.organization }}"
    default_environment: "{{ __awx.project.default_environment }}"
    scm_type: "{{ __awx.project.scm_type }}"
    scm_url: "{{ __awx.project.scm_url }}"
    scm_branch: "{{ __awx.project.scm_branch }}"
    credential: "{{ __awx.project.credential | default(omit) }}"
    wait: true

- name: Fetch the branch's newest commit
  awx.awx.project_update:
    name: "{{ __awx.project.name }}"
    organization: "{{ __awx.project.organization }}"
  when: not ansible_check_mode

- name: Copy the notifications, with short messages
  awx.awx.notification_template:
    name: "{{ item.name }}"
    organization: "{{ item.organization }}"
    copy_from: "{{ item.copy_from | default(omit) }}"
    messages: "{{ item.messages }}"
  loop: "{{ __awx.notification_templates }}"
  loop_control: {label: "{{ item.name }}"}

- name: Create the job templates
  awx.awx.job_template:
    name: "{{ item.name }}"
    organization: "{{ item.organization }}"
    project: "{{ item.project }}"
    playbook: "{{ item.playbook }}"
    inventory: "{{ item.inventory }}"
    credentials: "{{ item.credentials }}"
    execution_environment: "{{ item.execution_environment }}"
    forks: "{{ item.forks }}"
    job_slice_count: "{{ item.job_slice_count }}"
    ask_limit_on_launch: "{{ item.ask_limit_on_launch }}"
    ask_job_type_on_launch: "{{ item.ask_job_type_on_launch }}"
    extra_vars: "{{ item.extra_vars | combine(neutron_ovs_awx_extra_vars | default({}, true)) }}"
    survey_enabled: "{{ item.survey_enabled }}"
    survey_spec: "{{ item.survey_spec | default(omit) }}"
    notification_templates_error: "{{ item.notification_templates_error | default(omit) }}"
    notification_templates_success: "{{ item.notification_templates_success | default(omit) }}"
  loop: "{{ __awx.job_templates }}"
  loop_control: {label: "{{ item.name }}"}
  no_log: "{{ ansible_verbosity > 0 }}"  # Ansible would then print the variables, which may be secret.

- name: Create the workflow
  awx.awx.workflow_job_template:
    name: "{{ __awx.workflow.name }}"
    organization: "{{ __awx.workflow.organization }}"
    extra_vars: "{{ __awx.workflow.extra_vars }}"
    notification_templates_approvals: "{{ __awx.workflow.notification_templates_approvals | default(omit) }}"

- name: Create the workflow's steps
  awx.awx.workflow_job_template_node:
    identifier: "{{ item.identifier }}"
    workflow_job_template: "{{ item.workflow_job_template }}"
    organization: "{{ item.organization }}"
    unified_job_template: "{{ item.unified_job_template | default(omit) }}"
    lookup_organization: "{{ item.lookup_organization | default(omit) }}"
    approval_node: "{{ item.approval_node | default(omit) }}"
    always_nodes: "{{ item.always_nodes | default(omit) }}"
    success_nodes: "{{ item.success_nodes | default(omit) }}"
    failure_nodes: "{{ item.failure_nodes | default(omit) }}"
    state: "{{ item.state | default(omit) }}"
  loop: "{{ __awx.nodes }}"
  loop_control: {label: "{{ item.identifier }}"}

- name: Let the approvers see what they approve
  awx.awx.role:
    role: "{{ item.role }}"
    users: "{{ item.users }}"
    teams: "{{ item.teams }}"
    lookup_organization: "{{ item.lookup_organization }}"
    workflows: "{{ item.workflows | default(omit) }}"
    job_templates: "{{ item.job_templates | default(omit) }}"
  loop: "{{ __awx.roles }}"
  loop_control: {label: "{{ item.role }}"}

- name: Schedule it
  awx.awx.schedule:
    name: "{{ __awx.schedule.name }}"
    organization: "{{ __awx.schedule.organization }}"
    unified_job_template: "{{ __awx.schedule.unified_job_template }}"
    rrule: "{{ __awx.schedule.rrule }}"
