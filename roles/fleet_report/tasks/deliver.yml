---
# A way that fails keeps no other from being tried. The job fails at its end.
- name: Deliver
  ignore_errors: true  # noqa: ignore-errors
  ignore_unreachable: true
  block:
    - name: Copy the report to its host
      ansible.builtin.copy:
        src: "{{ item }}"
        dest: "{{ __fleet_report_settings.host_dir }}/{{ '' if item in fleet_report_result.files else 'history/' }}"
        mode: "0644"
      loop: "{{ __fleet_report_copies }}"
      delegate_to: "{{ __fleet_report_settings.host or 'localhost' }}"
      check_mode: false
      changed_when: false
      diff: false
      register: __fleet_report_copied

    - name: Post the summary
      ansible.builtin.uri:
        url: "{{ fleet_report_webhook | trim }}"
        method: POST
        body_format: json
        body: "{{ fleet_report_result.messages.webhook.body }}"
      when: fleet_report_result.messages.webhook is defined
      delegate_to: localhost
      become: false
      no_log: true  # The address is the secret.
      failed_when: false  # Ansible prints a failure's message even so, and that may quote the address.
      register: __fleet_report_posted

    # Included at run time, so that only those who mail need community.general.
    - name: Mail the summary
      ansible.builtin.include_tasks: mail.yml
      when: fleet_report_result.messages.mail is defined

    # A notice that stays is sent by the next run.
    - name: Delete the notices that were delivered
      ansible.builtin.file:
        path: "{{ item }}"
        state: absent
      loop: >-
        {{ (fleet_report_result.messages.webhook.notices | default([]) if not __fleet_report_refused | bool else [])
           + (fleet_report_result.messages.mail.notices | default([]) if __fleet_report_mailed | default({}) is succeeded else []) }}
      delegate_to: "{{ __fleet_report_history_host or 'localhost' }}"
      become: "{{ __fleet_report_history_host | length > 0 }}"
      changed_when: false
      diff: false

- name: Note what was not delivered
  ansible.builtin.set_fact:
    __fleet_report_undelivered: "{{ __fleet_report_ways | selectattr('msg') | map('dict2items') | map('map', attribute='value') | map('join', ': ') | list }}"
  vars:
    __fleet_report_not_copied: "{{ __fleet_report_copied.results | selectattr('msg', 'defined') | map(attribute='msg') | first | default('') }}"
    __fleet_report_answer: >-
      {{ 'It answered HTTP %s.' % __fleet_report_posted.status if __fleet_report_posted.status | default(0) > 0
         else 'It gave no answer. Check its address, its certificate and the proxy.' }}
    __fleet_report_ways:
      - {way: The report was not copied to neutron_ovs_report_host, msg: "{{ __fleet_report_not_copied }}"}
      - {way: neutron_ovs_webhook did not take the summary, msg: "{{ __fleet_report_answer if __fleet_report_refused | bool else '' }}"}
      - {way: neutron_ovs_mail was not sent, msg: "{{ __fleet_report_mailed.msg if __fleet_report_mailed | default({}) is failed else '' }}"}
  delegate_to: localhost
  delegate_facts: true
