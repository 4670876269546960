"""Kills a store's writer in mid-write, on a folder and on MinIO: python -m benchmarks.crashes"""

import argparse
import tempfile
from collections import Counter
from pathlib import Path

from tests.support.crashes import crash_repeatedly
from tests.support.s3 import minio_server

# Every check reads the whole store.
CRASHES_PER_STORE = 20


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--crashes", type=int, default=1000)
    parser.add_argument("--only", choices=["folder", "bucket"])
    arguments = parser.parse_args()
    seeds = range(arguments.crashes)
    with tempfile.TemporaryDirectory() as folder, minio_server(Path(folder, "s3")) as server:
        addresses = {"folder": lambda: tempfile.mkdtemp(dir=folder), "bucket": server.new_address}
        for kind in [arguments.only] if arguments.only else addresses:
            places, fleeting = Counter(), []
            for first in seeds[::CRASHES_PER_STORE]:
                own = seeds[first : first + CRASHES_PER_STORE]
                places += crash_repeatedly(addresses[kind](), server.environment, own, fleeting)
            print(f"A {kind} was whole after each of {places.total():,} crashes.")
            print(f"{len(fleeting)} records were listed after a crash, and then were gone.")
            print(
                *(f"  {count} in or after {place}" for place, count in places.most_common(8)),
                sep="\n",
                flush=True,
            )


if __name__ == "__main__":
    main()
