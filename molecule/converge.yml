---
# The tests run the playbooks themselves, between plugging and losing ports. This waits for the lab.
- name: Wait until every lab host has started
  hosts: all
  gather_facts: false
  tasks:
    - name: Wait for systemd  # noqa: command-instead-of-module
      ansible.builtin.command: timeout 300 systemctl is-system-running --wait
      register: boot
      changed_when: false
      retries: 5
      delay: 2
      until: boot.rc == 124 or boot.stdout != ''
