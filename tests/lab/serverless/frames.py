"""Runs on the host: sends real frames into devices, and prints which devices each came out of.

It reads [devices, rounds] as JSON. A device is [namespace, name], and a round has frames as [device, hex].
"""

import ctypes
import json
import select
import socket
import struct
import sys

_PACKET_AUXDATA, _SOL_PACKET, _HAS_VLAN = 8, 263, 0x10
QUIET_SECONDS = 0.04


def opened(namespace, name):
    with open("/proc/self/ns/net") as home, open(f"/run/netns/{namespace}" if namespace else home.name) as there:
        setns = ctypes.CDLL(None).setns
        assert setns(there.fileno(), 0) == 0
        wire = socket.socket(socket.AF_PACKET, socket.SOCK_RAW, 0)
        wire.setsockopt(_SOL_PACKET, _PACKET_AUXDATA, 1)
        wire.setsockopt(socket.SOL_SOCKET, 33, 1 << 22)  # SO_RCVBUFFORCE
        wire.bind((name, 3))
        assert setns(home.fileno(), 0) == 0
    return wire


def heard(wire):
    """The kernel hands a VLAN tag over apart from its frame."""
    frame, [(_level, _type, details)], _flags, address = wire.recvmsg(4096, 64)
    status, _length, _captured, _mac, _net, tci = struct.unpack_from("IIIHHH", details)
    if address[2] == socket.PACKET_OUTGOING:
        return b""
    return frame[:12] + struct.pack("!HH", 0x8100, tci) + frame[12:] if status & _HAS_VLAN else frame


def main():
    devices, rounds = json.load(sys.stdin)
    wires = {opened(*device): index for index, device in enumerate(devices)}
    by_index, copies = list(wires), []

    def listen(seconds):
        while ready := select.select(by_index, [], [], seconds)[0]:
            copies.extend((wires[wire], heard(wire).hex()) for wire in ready)

    for frames in rounds:
        for count, (device, frame) in enumerate(frames):
            by_index[device].send(bytes.fromhex(frame))
            listen(0.002 if count % 16 == 15 else 0)
        listen(QUIET_SECONDS)
    json.dump([copy for copy in copies if copy[1]], sys.stdout)


main()
