---
__fleet_report_settings: "{{ __fleet_report_checked.settings }}"
# Jobs of AWX must not overwrite each other's files.
__fleet_report_file_name: "{{ fleet_report_playbook }}{{ '-%s' % awx_job_id if awx_job_id is defined else '' }}"
__fleet_report_history_host: "{{ __fleet_report_settings.host if awx_job_id is defined else '' }}"
__fleet_report_copies: "{{ fleet_report_result.files + fleet_report_result.history_files if __fleet_report_settings.host else [] }}"
__fleet_report_refused: "{{ __fleet_report_posted is not skipped and __fleet_report_posted.status | default(0) not in [200, 201, 202, 204] }}"
