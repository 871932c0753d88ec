---
# Any inventory will do. The credentials are in group_vars beside it.
compute:
  hosts:
    compute1.example.org:
