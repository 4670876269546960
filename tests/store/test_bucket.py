import os
import socket
import socketserver
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import urlsplit

import obstore.store
import pytest

from kubeleague.store import bucket as module
from kubeleague.store.backend import FullError, StoreError, UnavailableError
from kubeleague.store.reader import open_backend

pytestmark = pytest.mark.s3


@contextmanager
def relay(endpoint, bytes_per_second=10**9):
    """Yields a slower endpoint for the same server, and the list of what it has passed on."""
    seen = []

    def pump(source, target):
        with suppress(OSError):
            while data := source.recv(2**18):
                seen.append(data)
                time.sleep(len(data) / bytes_per_second)
                target.sendall(data)
        with suppress(OSError):
            target.shutdown(socket.SHUT_RDWR)

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            with socket.create_connection(("127.0.0.1", urlsplit(endpoint).port)) as server:
                threading.Thread(target=pump, args=(server, self.request), daemon=True).start()
                pump(self.request, server)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_address[1]}", seen
        server.shutdown()


def test_a_second_bucket_gets_neither_the_first_ones_token_nor_its_endpoint(
    bucket, s3_server, monkeypatch
):
    keys = s3_server.environment
    with relay(keys["AWS_ENDPOINT"]) as (first_endpoint, seen):
        monkeypatch.setenv("AWS_ENDPOINT_URL_S3", first_endpoint)
        monkeypatch.setenv("AWS_SESSION_TOKEN", "of the first bucket")
        second = open_backend(bucket, keys)
        assert second.create("file", b"data")
        assert (second.read("file"), seen) == (b"data", [])
    assert os.environ["AWS_SESSION_TOKEN"] == "of the first bucket"


def test_a_proxy_in_the_environment_is_used(bucket, s3_server, monkeypatch):
    with relay(s3_server.environment["AWS_ENDPOINT"]) as (proxy, seen):
        monkeypatch.setenv("AWS_PROXY_URL", proxy)
        assert open_backend(bucket).read("file") is None
    assert seen[0].startswith(b"GET http://")


def test_a_transfer_may_take_longer_than_the_timeout(bucket, s3_server, monkeypatch):
    monkeypatch.setattr(module, "TIMEOUT_SECONDS", 0.2)
    # The sockets' buffers would finish a small upload that the client has given up.
    data = bytes(20_000_000)
    with relay(s3_server.environment["AWS_ENDPOINT"], 60_000_000) as (endpoint, _):
        monkeypatch.setenv("AWS_ENDPOINT", endpoint)
        backend = open_backend(bucket)
        assert backend.create("large", data)
        assert backend.read("large") == data
    assert backend._upload_seconds > 0.2


@pytest.mark.parametrize(
    ("status", "body", "expected"),
    [
        *((status, b"", StoreError) for status in (301, 400, 401, 403)),
        *((status, b"", UnavailableError) for status in (408, 429, 500, 503)),
        (507, b"", FullError),
        (400, b"<Code>XMinioAdminBucketQuotaExceeded</Code>", FullError),
        (403, b"<Code>QuotaExceeded</Code>", FullError),
    ],
)
def test_a_servers_error_is_classified(status, body, expected, monkeypatch):
    """This fails if obstore rewords the messages that `Bucket` has to match."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(status)
            self.end_headers()
            self.wfile.write(body)

    from_url, no_retries = obstore.store.from_url, {"retry_config": {"max_retries": 0}}
    monkeypatch.setattr(
        obstore.store, "from_url", lambda url, **kw: from_url(url, **kw | no_retries)
    )
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        keys = {
            "AWS_ENDPOINT": f"http://127.0.0.1:{server.server_port}",
            "AWS_ACCESS_KEY_ID": "test",
            "AWS_SECRET_ACCESS_KEY": "test",
        }
        backend = open_backend("s3://bucket/store", keys)
        for request in (backend.read, backend.names):
            with pytest.raises(StoreError) as raised:
                request("records")
            assert raised.type is expected
        server.shutdown()
