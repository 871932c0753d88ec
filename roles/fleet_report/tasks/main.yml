---
- name: Report once for all hosts
  run_once: true  # noqa: run-once[task]
  block:
    - name: Build the report
      fleetops.neutron_ovs.fleet_report:
        hosts: "{{ [] if fleet_report_sosreports else ansible_play_hosts_all }}"
        sosreports: "{{ fleet_report_sosreports }}"
        playbook: "{{ fleet_report_playbook }}"
        directory: "{{ fleet_report_dir }}"
        file_name: "{{ __fleet_report_file_name }}"
        select: "{{ fleet_report_select }}"
        fail_when: "{{ fleet_report_fail_when }}"
        stopped: "{{ hostvars.localhost.__neutron_ovs_stopped | default('') }}"
        with_metrics: "{{ fleet_report_textfile_dir | length > 0 }}"
      register: fleet_report_result

    # Each host reads these, and reading the whole result would cost each host the whole fleet.
    - name: Set aside what each host needs
      ansible.builtin.set_fact:
        __fleet_report_metrics: "{{ fleet_report_result.metrics }}"
        __fleet_report_host_errors: "{{ fleet_report_result.host_errors }}"
        __fleet_report_excused: >-
          {{ fleet_report_result.unreachable_hosts if 'unreachable' in fleet_report_accept_risks else [] }}

    - name: Hand the results to AWX
      ansible.builtin.set_stats:
        data: "{{ fleet_report_result.artifacts }}"
        aggregate: false

    - name: Show the report
      ansible.builtin.debug:
        msg: "{{ fleet_report_result.lines }}"

- name: Write the metrics
  ansible.builtin.copy:
    content: "{{ __fleet_report_metrics[inventory_hostname] }}"
    dest: "{{ fleet_report_textfile_dir }}/neutron_ovs.prom"
    mode: "0644"
  when: inventory_hostname in __fleet_report_metrics
  changed_when: false
  diff: false

- name: Copy the report to its host
  ansible.builtin.copy:
    src: "{{ item }}"
    dest: "{{ fleet_report_host_dir }}/"
    mode: "0644"
  loop: "{{ fleet_report_result.files if fleet_report_host else [] }}"
  delegate_to: "{{ fleet_report_host or 'localhost' }}"
  run_once: true  # noqa: run-once[task]
  ignore_unreachable: false
  check_mode: false
  changed_when: false
  diff: false

- name: Fail each host that could not be handled
  ansible.builtin.fail:
    msg: >-
      {{ __fleet_report_host_errors[inventory_hostname] }}
      {{ '(neutron_ovs_accept_risks=unreachable lets a run pass without such hosts.)'
         if inventory_hostname in fleet_report_result.unreachable_hosts else '' }}
  when: inventory_hostname in __fleet_report_host_errors and inventory_hostname not in __fleet_report_excused

- name: Fail the job
  ansible.builtin.fail:
    msg: "{{ __fleet_report_problems | join(' ') }}"
  when: __fleet_report_problems | length > 0
  vars:
    __fleet_report_problems: >-
      {{ fleet_report_result.problems + (__fleet_report_host_errors.values() | list if fleet_report_sosreports else []) }}
  run_once: true  # noqa: run-once[task]
