---
# Slices of one AWX job must not overwrite each other's files.
__fleet_report_file_name: "{{ fleet_report_playbook }}{{ '-%s' % awx_job_id if awx_job_id is defined else '' }}"
