---
# The collection itself comes from the AWX project, so a new release needs no new image.
version: 3
images:
  base_image:
    name: rockylinux:9
dependencies:
  python_interpreter:
    package_system: python3.11
    python_path: /usr/bin/python3.11
  ansible_core:
    # The last series that manages hosts with Python 3.6.
    package_pip: ansible-core>=2.16,<2.17
  ansible_runner:
    package_pip: ansible-runner
  python: ../../meta/ee-requirements.txt
  system:
    - openssh-clients [platform:rpm]
    - openssh-client [platform:dpkg]
    - sshpass
