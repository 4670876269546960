"""A real S3 server on loopback."""

import os
import subprocess
import uuid
from contextlib import contextmanager
from dataclasses import dataclass

import obstore.exceptions
import obstore.store

from tests.support.waiting import free_port, wait_for

BUCKET, KEY, SECRET = "leagues", "test-key", "test-secret"


@dataclass
class S3Server:
    environment: dict

    def new_address(self):
        return f"s3://{BUCKET}/{uuid.uuid4().hex}"


@contextmanager
def minio_server(folder):
    (folder / "data" / BUCKET).mkdir(parents=True)
    address = f"127.0.0.1:{free_port()}"
    settings = {
        "MINIO_ROOT_USER": KEY,
        "MINIO_ROOT_PASSWORD": SECRET,
        "MINIO_UPDATE": "off",
        "MINIO_BROWSER": "off",
        "HOME": str(folder),
    }
    client = obstore.store.S3Store(
        BUCKET,
        endpoint=f"http://{address}",
        access_key_id=KEY,
        secret_access_key=SECRET,
        client_options={"allow_http": True},
    )

    def is_up():
        try:
            return client.put("ready", b"")
        except obstore.exceptions.BaseError:
            return False

    arguments = ["minio", "server", "--quiet", "--address", address, folder / "data"]
    with subprocess.Popen(arguments, env=os.environ | settings, stdout=subprocess.DEVNULL) as minio:
        try:
            wait_for(is_up)
            yield S3Server(
                {
                    "AWS_ENDPOINT": f"http://{address}",
                    "AWS_ACCESS_KEY_ID": KEY,
                    "AWS_SECRET_ACCESS_KEY": SECRET,
                    "AWS_REGION": "us-east-1",
                }
            )
        finally:
            minio.kill()
