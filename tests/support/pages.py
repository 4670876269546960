"""The files and commands that a page of the docs shows."""

import re
import shlex
from pathlib import Path

DOCS = Path(__file__).parents[2] / "docs"


def write_files_of(page, folder):
    """Those code blocks whose first line is a comment with a file's name."""
    blocks = re.findall(r"```\w+\n# (\w+\.\w+)\n(.*?)```", (DOCS / page).read_text(), re.S)
    for name, text in blocks:
        (folder / name).write_text(text)


def commands_of(page, program):
    lines = re.findall(rf"^{program} (.*)$", (DOCS / page).read_text(), re.M)
    return [shlex.split(line) for line in lines]
