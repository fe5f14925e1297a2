"""A proxy on loopback that counts the bytes of both directions, TLS and all."""

import socket
import threading
from contextlib import suppress


class Meter:
    def __init__(self, port):
        self.sizes = []
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.address = f"127.0.0.1:{self._listener.getsockname()[1]}"
        threading.Thread(target=self._accept, args=[port], daemon=True).start()

    def close(self):
        self._listener.close()

    def _accept(self, port):
        with suppress(OSError):
            while True:
                ends = self._listener.accept()[0], socket.create_connection(("127.0.0.1", port))
                for source, sink in ends, ends[::-1]:
                    sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    threading.Thread(target=self._pump, args=[source, sink], daemon=True).start()

    def _pump(self, source, sink):
        with suppress(OSError):
            while data := source.recv(1 << 20):
                self.sizes.append(len(data))
                sink.sendall(data)
            sink.shutdown(socket.SHUT_WR)
