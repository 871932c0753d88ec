---
__stale_restore_wanted: "{{ __stale_restore_last if stale_restore_run_id == 'last' else __stale_restore_settings.options.ovs_stale_restore.run_id }}"
