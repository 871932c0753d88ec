---
# Jobs of AWX must not overwrite each other's files.
__fleet_report_file_name: "{{ fleet_report_playbook }}{{ '-%s' % awx_job_id if awx_job_id is defined else '' }}"
__fleet_report_history_host: "{{ fleet_report_host if awx_job_id is defined else '' }}"
__fleet_report_copies: "{{ fleet_report_result.files + fleet_report_result.history_files if fleet_report_host else [] }}"
__fleet_report_tells: "{{ fleet_report_result.has_news and (fleet_report_webhook | length > 0 or fleet_report_mail | length > 0) }}"
