import socket
import time


def wait_for(condition, seconds=120):
    """The first true result. The limit only keeps a broken test from hanging."""
    start = time.monotonic()
    while not (result := condition()):
        waited = time.monotonic() - start
        assert waited < seconds, "gave up waiting"
        time.sleep(min(0.05 + waited / 10, 0.3))  # Asking costs the cores that the answer needs.
    return result


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]
