---
# Slices of one AWX job must not overwrite each other's files.
__fleet_report_file_name: "{{ fleet_report_playbook }}{{ '-%s' % awx_job_id if awx_job_id is defined else '' }}"
# A run that was narrowed has not seen the whole host.
__fleet_report_writes_metrics: "{{ fleet_report_textfile_dir | length > 0 and neutron_ovs_only | default([]) | length == 0 }}"
