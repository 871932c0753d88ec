---
# A list given as -e name=a,b arrives as one string.
__agent_patch_accepted: "{{ ([agent_patch_accept_risks] | flatten | join(',')).split(',') }}"
__agent_patch_risks: "{{ agent_patch_agent.risks | rejectattr('code', 'in', __agent_patch_accepted) | list }}"
__agent_patch_by_package: "{{ agent_patch_package_version | string | length > 0 }}"
__agent_patch_plan: "{{ __agent_patch_installation if __agent_patch_by_package | bool else __agent_patch_edit }}"
__agent_patch_restart_due: >-
  {{ __agent_patch_plan.restart_needed | default(false) or agent_patch_restart == 'always'
     or (agent_patch_restart == 'remembering' and agent_patch_agent.remembers_leaks) }}
__agent_patch_rollout: "{{ hostvars.localhost.agent_patch_rollout }}"
