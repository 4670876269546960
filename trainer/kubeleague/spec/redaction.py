"""Keeps keys and tokens out of messages, which end up in logs, Events and the status."""

import os
import re
from typing import Annotated

from pydantic import AfterValidator, Field

_NAME_OF_A_SECRET = re.compile("KEY|TOKEN|SECRET|PASSWORD|SAS")
# A shorter value could be an ordinary word of the message.
_SHORTEST_SECRET = 8
_KEYS_IN_A_URL = re.compile(r"^\w+://([^/]*:[^/]*@|.*\?)")


def without_secrets(text: str) -> str:
    """Masks secret environment values, which a server's error or a game's output may quote."""
    for name, value in os.environ.items():
        # The part before `__` is the prefix of a whole Secret, which also holds the endpoint.
        if len(value) >= _SHORTEST_SECRET and _NAME_OF_A_SECRET.search(name.rpartition("__")[2]):
            text = text.replace(value, f"${name}")
    return text


def _refuse_keys(address: str) -> str:
    if _KEYS_IN_A_URL.match(address):
        raise ValueError("a URL may hold no password and no query; put the keys in a Secret")
    return address


NO_KEYS = AfterValidator(_refuse_keys)
Location = Annotated[str, Field(min_length=1, max_length=1024), NO_KEYS]
"""A path or a URL. It may hold no keys, because it is saved in the store and shown in messages."""
