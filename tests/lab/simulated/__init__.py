"""A hypervisor in memory, for unit tests. It answers the commands that the product runs, and none of them is run.

It shares no code with the product. What the real programs do is tested in tests/switch and the molecule scenarios.
"""
