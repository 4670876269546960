"""A real S3 server on loopback."""

import os
import subprocess
import uuid
from contextlib import contextmanager

import obstore.exceptions
import obstore.store

from tests.support.waiting import free_port, wait_for

BUCKET, KEY, SECRET = "leagues", "test-key", "test-secret"


class S3Server:
    def __init__(self, folder):
        self._folder, self._address = folder, f"127.0.0.1:{free_port()}"
        self.environment = {
            "AWS_ENDPOINT": f"http://{self._address}",
            "AWS_ACCESS_KEY_ID": KEY,
            "AWS_SECRET_ACCESS_KEY": SECRET,
            "AWS_REGION": "us-east-1",
        }

    def new_address(self):
        return f"s3://{BUCKET}/{uuid.uuid4().hex}"

    def start(self):
        settings = {
            "MINIO_ROOT_USER": KEY,
            "MINIO_ROOT_PASSWORD": SECRET,
            "MINIO_UPDATE": "off",
            "MINIO_BROWSER": "off",
            "HOME": str(self._folder),
        }
        arguments = [
            "minio",
            "server",
            "--quiet",
            "--address",
            self._address,
            self._folder / "data",
        ]
        self._process = subprocess.Popen(
            arguments, env=os.environ | settings, stdout=subprocess.DEVNULL
        )
        wait_for(self._is_up)

    def kill(self):
        self._process.kill()
        self._process.wait()

    @contextmanager
    def away(self):
        self.kill()
        yield
        self.start()

    def _is_up(self):
        client = obstore.store.S3Store(
            BUCKET,
            endpoint=f"http://{self._address}",
            access_key_id=KEY,
            secret_access_key=SECRET,
            client_options={"allow_http": True},
        )
        try:
            return client.put("ready", b"")
        except obstore.exceptions.BaseError:
            return False


@contextmanager
def minio_server(folder):
    (folder / "data" / BUCKET).mkdir(parents=True)
    server = S3Server(folder)
    try:
        server.start()
        yield server
    finally:
        server.kill()
