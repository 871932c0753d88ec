---
# The tests start their own compute hosts.
platforms:
  - name: novs-controller
    image: neutron-ovs-lab:node
    pre_build_image: true
    override_command: false
    tty: true
    cgroupns_mode: private
    capabilities: [NET_ADMIN, SYS_ADMIN, SYS_NICE, IPC_LOCK, SYS_PTRACE, DAC_READ_SEARCH]
    security_opts: [apparmor=unconfined]
    devices: ["/dev/net/tun:/dev/net/tun"]
    tmpfs: [/run, /run/lock]
    docker_networks:
      - {name: novs-management, internal: true}
      - {name: novs-provider, internal: true}
    networks: [{name: novs-management}]
    env: {LAB_ROLE: controller, LAB_RELEASE: "14 29", LAB_TUNNELS: "true"}
