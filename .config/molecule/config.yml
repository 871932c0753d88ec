---
# What every scenario shares. `make` builds the image and puts this checkout on the collections path.
prerun: false
dependency:
  name: galaxy
  enabled: false
driver:
  name: docker
provisioner:
  name: ansible
  config_options:
    defaults:
      interpreter_python: /usr/bin/python3
  playbooks:
    converge: ../converge.yml
verifier:
  name: testinfra
  options:
    durations: "8"
    v: true
scenario:
  test_sequence: [destroy, create, converge, verify, destroy]
