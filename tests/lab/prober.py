"""Runs on a lab host: sends pings between namespaces, and notes each that goes wrong. It also traces packets.

Each line of its input is a command. Every ping has a new id, so that none rides on an earlier one's connection.
"""

import ctypes
import glob
import itertools
import json
import select
import socket
import struct
import sys
import time

PATIENCE = 3.0
ECHO_REPLY, ECHO_REQUEST = 0, 8
CLONE_NEWNET = 0x40000000


def socket_in(namespace):
    with open(f"/run/netns/{namespace}") as target:
        if ctypes.CDLL(None).setns(target.fileno(), CLONE_NEWNET):
            raise OSError(f"cannot enter {namespace}")
    return socket.socket(socket.AF_INET, socket.SOCK_RAW | socket.SOCK_NONBLOCK, socket.IPPROTO_ICMP)


def echo(serial):
    body = struct.pack("!HHQ", serial & 0xFFFF, 1, serial)
    total = (ECHO_REQUEST << 8) + sum(struct.unpack("!6H", body))
    while total >> 16:
        total = (total & 0xFFFF) + (total >> 16)
    return struct.pack("!BBH", ECHO_REQUEST, 0, ~total & 0xFFFF) + body


class Prober:
    def __init__(self):
        self.watched = {}
        self.pending = {}  # By serial: the VM, the kind of fault, the time, and where which packet would show.
        self.last_heard = {}
        self.faults = []
        self.sent = 0
        self.serials = itertools.count(1)

    def watch(self, name, vm, witness, closed):
        self.forget(name)
        self.watched[name] = (socket_in(vm[0]), vm[1], socket_in(witness[0]), witness[1], closed)

    def forget(self, name):
        for each in self.watched.pop(name, ())[0:3:2]:
            self.receive(each)
            each.close()
        self.expire()
        self.pending = {serial: probe for serial, probe in self.pending.items() if probe[0] != name}

    def report(self):
        return {"faults": self.faults, "sent": self.sent}

    def trace(self, packets):
        """For each bridge and packet, the datapath's actions."""
        with socket.socket(socket.AF_UNIX) as switch:
            switch.connect(glob.glob("/run/openvswitch/ovs-vswitchd.*.ctl")[0])
            calls = ({"method": "ofproto/trace", "params": ["--names", *each], "id": 0} for each in packets)
            switch.sendall("".join(map(json.dumps, calls)).encode())
            answers = b""
            while answers.count(b"}") < len(packets):  # No trace has a brace.
                answers += switch.recv(1 << 20)
        traces = (each["result"] or "" for each in json.loads(b"[%s]" % answers.replace(b"}{", b"},{")))
        return [" ".join(line for line in each.splitlines() if line.startswith("Datapath actions")) for each in traces]

    def send(self):
        for name, (at_vm, vm_ip, at_witness, witness_ip, closed) in self.watched.items():
            inbound = (at_witness, vm_ip, "unfiltered" if closed else "cut off", ECHO_REQUEST)
            for sender, address, fault, awaited in ((at_vm, witness_ip, "cut off", ECHO_REPLY), inbound):
                serial = next(self.serials)
                self.pending[serial] = (name, fault, time.time(), at_vm, awaited)
                sender.sendto(echo(serial), (address, 0))
                self.sent += 1

    def receive(self, receiver):
        while select.select([receiver], [], [], 0)[0]:
            packet = receiver.recv(200)[20:]
            serial = int.from_bytes(packet[8:16], "big")
            if self.pending.get(serial, ())[3:] == (receiver, packet[0]):
                name, fault, sent_at, *_where = self.pending.pop(serial)
                if fault == "unfiltered":
                    self.faults.append([name, fault, sent_at])
                self.last_heard[receiver, packet[0]] = serial

    def expire(self):
        """A ping is lost if a later one has overtaken it, or after a long wait."""
        for serial, (name, fault, sent_at, *where) in list(self.pending.items()):
            if serial < self.last_heard.get(tuple(where), 0) or time.time() - sent_at > PATIENCE:
                del self.pending[serial]
                if fault != "unfiltered":
                    self.faults.append([name, fault, sent_at])

    def serve(self, tick):
        due = 0.0
        while True:
            if select.select([sys.stdin], [], [], max(0, due - time.monotonic()))[0]:
                line = sys.stdin.readline()
                if not line:
                    return
                command, *arguments = json.loads(line)
                print(json.dumps(getattr(self, command)(*arguments)), flush=True)
                continue
            due = time.monotonic() + tick
            for sockets in self.watched.values():
                self.receive(sockets[0])
                self.receive(sockets[2])
            self.expire()
            self.send()


if __name__ == "__main__":
    Prober().serve(float(sys.argv[1]))
