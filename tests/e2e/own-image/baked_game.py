from pathlib import Path

from mpe2 import simple_push_v3


def make():
    Path("scribble.txt").write_text("The working folder is writable.")
    return simple_push_v3.parallel_env()
