---
# Hosts on which Neutron is installed from packages. Put your own hosts and your own user here.
all:
  vars:
    ansible_user: deploy
  children:
    compute:
      hosts:
        compute1.example.org:
    network:
      hosts:
        network1.example.org:
