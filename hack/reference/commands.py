"""Generates the command reference from the commands' help."""

import inspect

import typer

from hack.reference import NOTICE
from kubeleague.cli.main import app

_HEAD = """\
# Commands

Data goes to stdout, and progress and errors to stderr. `kubeleague --version` prints the version.

| Exit status | Meaning |
|---|---|
| 0 | Success |
| 1 | Failed while running |
| 2 | Bad input. Nothing was written |
| 130 | Interrupted |

`STORE` is [where a run is saved](../store.md): a folder, a bucket, or `league/NAME` on a cluster.
A player is a learning player such as `main` (its newest weights), a snapshot such as `main@3`,
`best` (the strongest snapshot or imported player), any other player in the manifest, or a scripted
player such as `mcts:100`. A *frozen* player is any player that does not learn.
"""


def commands():
    return typer.main.get_command(app).commands


def commands_reference():
    return NOTICE + _HEAD + "".join(_section(*command) for command in commands().items())


def _section(name, command):
    arguments = [p.metavar for p in command.params if p.param_type_name == "argument"]
    rows = "".join(f"| `{_usage(p)}` | {_meaning(p)} |\n" for p in command.params)
    title, text = " ".join(["kubeleague", name, *arguments]), inspect.cleandoc(command.help)
    return f"\n## `{title}`\n\n{text}\n\n| | Meaning |\n|---|---|\n{rows}"


def _usage(parameter):
    if parameter.param_type_name == "argument":
        return parameter.metavar.strip("[].")
    value = "" if parameter.is_flag else parameter.metavar or parameter.name.upper()
    return f"{', '.join(parameter.opts)} {value}".strip()


def _meaning(parameter):
    parts = [parameter.help]
    if choices := parameter.type_descriptor.choices:
        parts.append(f"One of {', '.join(f'`{choice}`' for choice in choices)}.")
    if parameter.multiple:
        parts.append("May be repeated.")
    if parameter.envvar:
        parts.append(f"Can also be set with `{parameter.envvar}`.")
    shown = parameter.show_default if isinstance(parameter.show_default, str) else parameter.default
    if shown is not None and shown is not False:
        parts.append(f"Default: {shown}.")
    return " ".join(parts)
