"""A real three-node etcd on loopback, with its default durability and timing, driven over its native gRPC."""

import shutil
import subprocess
from contextlib import ExitStack, closing, contextmanager

import grpc

from tests.machines import Port, until


def _message(*fields):
    """Protocol buffers' encoding of short byte strings, as fields 1, 2 and so on."""
    return b"".join(bytes([number << 3 | 2, len(field)]) + field for number, field in enumerate(fields, 1))


def _varint(data, at):
    value = shift = 0
    while data[at] & 0x80:
        value, shift, at = value | (data[at] & 0x7F) << shift, shift + 7, at + 1
    return value | data[at] << shift, at + 1


def _fields(data):
    fields, at = {}, 0
    while at < len(data):
        tag, at = _varint(data, at)
        value, at = _varint(data, at)
        if tag & 7 == 2:
            value, at = data[at : at + value], at + value
        fields[tag >> 3] = value
    return fields


class Node:
    def __init__(self, process, address):
        self.process = process
        self.channel = grpc.insecure_channel(address, [("grpc.enable_http_proxy", 0)])
        self._put = self.channel.unary_unary("/etcdserverpb.KV/Put")
        self._range = self.channel.unary_unary("/etcdserverpb.KV/Range")
        self._status = self.channel.unary_unary("/etcdserverpb.Maintenance/Status")

    def remember(self, key, text):
        self._put(_message(key.encode(), text.encode()))

    def get(self, key):
        """A serializable read, which asks no other node, as ours does not."""
        found = _fields(self._range(_message(key.encode()) + bytes([7 << 3, 1]))).get(2)
        return found and _fields(found)[5].decode()

    def leads(self):
        status = _fields(self._status(b"", wait_for_ready=True, timeout=60))
        return status.get(4) == _fields(status[1])[2]


@contextmanager
def cluster(folder):
    """The nodes, the leader first."""
    if not (program := shutil.which("etcd")):
        raise SystemExit("etcd is not on PATH; install Debian's etcd-server or conda-forge's etcd")
    with ExitStack() as stack:
        ports = {name: [stack.enter_context(closing(Port())).address for _ in range(2)] for name in "abc"}
        members = ",".join(f"{name}=http://{peer}" for name, (_, peer) in ports.items())
        nodes = []
        for name, (client, peer) in ports.items():
            options = {
                "name": name,
                "data-dir": f"{folder}/etcd-{name}",
                "listen-client-urls": f"http://{client}",
                "advertise-client-urls": f"http://{client}",
                "listen-peer-urls": f"http://{peer}",
                "initial-advertise-peer-urls": f"http://{peer}",
                "initial-cluster": members,
            }
            command = [program, *(f"--{option}={value}" for option, value in options.items())]
            process = stack.enter_context(subprocess.Popen(command, stderr=subprocess.DEVNULL))
            stack.callback(process.kill)
            nodes.append(Node(process, client))
            stack.callback(nodes[-1].channel.close)
        leader = until(lambda: next((node for node in nodes if node.leads()), None))
        yield [leader, *(node for node in nodes if node is not leader)]
