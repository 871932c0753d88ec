"""What check mode and diff mode do, for the modules that share it."""


class ModuleDocFragment:
    READS = r"""
options: {}
attributes:
  check_mode:
    description: Can run in check mode.
    support: full
    details: It never changes anything.
  diff_mode:
    description: Shows what changes in diff mode.
    support: N/A
    details: It never changes anything.
"""

    CHANGES = r"""
options: {}
attributes:
  check_mode:
    description: Can run in check mode, and then reports what it would change.
    support: full
  diff_mode:
    description: Shows what changes in diff mode.
    support: full
"""
