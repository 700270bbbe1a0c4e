"""A relay between two loopback ports that behaves like a slow network."""

import queue
import socket
import threading
import time
from contextlib import contextmanager, suppress


@contextmanager
def slow_link(port, bits_per_second, delay):
    """Yields the port to connect to. The delay applies in each direction."""
    listener = socket.create_server(("127.0.0.1", 0))

    def start(work, *arguments):
        threading.Thread(target=work, args=arguments, daemon=True).start()

    def read(source, packets):
        free_at = 0
        with suppress(OSError):
            while data := source.recv(16384):
                free_at = max(free_at, time.monotonic()) + len(data) * 8 / bits_per_second
                packets.put((free_at + delay, data))
        packets.put(None)

    def write(target, packets):
        with suppress(OSError):
            for due, data in iter(packets.get, None):
                time.sleep(max(0, due - time.monotonic()))
                target.sendall(data)
            target.shutdown(socket.SHUT_WR)

    def accept():
        with suppress(OSError):
            while True:
                ends = listener.accept()[0], socket.create_connection(("127.0.0.1", port))
                for source, target in (ends, ends[::-1]):
                    target.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    packets = queue.SimpleQueue()
                    start(read, source, packets)
                    start(write, target, packets)

    with listener:
        start(accept)
        yield listener.getsockname()[1]
