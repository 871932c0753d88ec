---
profile: production
exclude_paths:
  - .cache
  - .venv
  - playbooks/collections
