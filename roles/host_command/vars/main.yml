---
__host_command_results: "{{ ansible_play_hosts | map('extract', hostvars, 'host_command_result') | list }}"
__host_command_modes: "{{ __host_command_results | rejectattr('passed_over', 'defined') | map(attribute='watcher') | list }}"
__host_command_lost: "{{ ansible_play_hosts_all | difference(ansible_play_hosts) | sort }}"
__host_command_failed: "{{ ['Not done, for the reasons above: ' ~ __host_command_lost[:20] | join(', ')] if __host_command_lost else [] }}"
__host_command_keeping: "{{ __host_command_results | selectattr('kept', 'defined') | selectattr('kept') | list }}"
__host_command_notes: "{{ __host_command_results | selectattr('notes', 'defined') | map(attribute='notes') | flatten | unique }}"
__host_command_lines:
  present:
    - >-
      Hosts that {{ 'would have' if ansible_check_mode else 'have' }} the command: {{ __host_command_modes | length }}.
      Passed over: {{ __host_command_results | length - __host_command_modes | length }}.
    - >-
      Watchers that clean: {{ __host_command_modes | select('eq', 'clean') | list | length }}.
      That only report: {{ __host_command_modes | select('eq', 'report') | list | length }}.
  absent:
    - >-
      Hosts that {{ 'would have' if ansible_check_mode else 'have' }} nothing of the collection left:
      {{ __host_command_results | length - __host_command_keeping | length }}.
      That keep only their journals and holds: {{ __host_command_keeping | length }}.
