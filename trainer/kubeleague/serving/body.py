"""Parses the JSON body of `POST /act`."""

import codecs
import json
import re
from collections.abc import Iterator
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from kubeleague.errors import InputError
from kubeleague.players.http_api import MAX_REQUESTS, ActRequest, ActRequests

ModelT = TypeVar("ModelT", bound=BaseModel)

NO_JSON = "the body must be a JSON object, sent with Content-Type: application/json"
# A request's size limit allows each number all its digits on a deeply indented line, plus keys.
_BYTES_PER_NUMBER, _EXTRA_BYTES = 96, 2**18

_DECODER = json.JSONDecoder()
_SPACE = re.compile(r"[ \t\n\r]*")
_STRING = r'"(?:[^"\\]|\\.)*+"'
_STRING_OR_FIELD = re.compile(rf"{_STRING}\s*(?P<colon>:\s*(?:{_STRING})?)?")


class ActBodyParser:
    """Parses a body one request at a time, to save memory.

    JSON's small lists and numbers take up to thirty times as much memory once they are parsed.
    """

    def __init__(self, data: bytes | bytearray, numbers: int) -> None:
        """`numbers` is the largest count of numbers that a valid request can hold."""
        # Latin-1 keeps one byte per character. With UTF-8, one emoji would make them all take four.
        self._text = data.decode("latin-1")
        self._position = len(codecs.BOM_UTF8) * data.startswith(codecs.BOM_UTF8)
        self._longest_value = _EXTRA_BYTES + _BYTES_PER_NUMBER * numbers
        self.greedy = False
        """The body's `greedy` field, which is set only after `requests` has been exhausted."""

    def requests(self) -> Iterator[ActRequest]:
        fields: dict[str, Any] = {}
        for _ in self._items("{", "}"):
            if self._next() != '"':
                raise InputError(NO_JSON)
            key = self._value("body")[0]
            self._expect(":")
            if key in fields:
                raise InputError(f"{key}: it is given twice")
            if key == "requests" and self._next() == "[":
                fields[key] = []
                yield from map(self._request, self._items("[", "]"))
            else:
                fields[key] = self._value(key)[0]
                _validated(ActRequests, {"requests": []} | fields, "")
        if self._next():
            raise InputError(NO_JSON)
        self.greedy = _validated(ActRequests, fields, "").greedy

    def _request(self, index: int) -> ActRequest:
        if index >= MAX_REQUESTS:
            raise InputError(f"requests: there may be at most {MAX_REQUESTS}")
        fields, text = self._value(path := f"requests[{index}]")
        request = _validated(ActRequest, fields, path)
        # Strings in lists are refused, since numpy would pad every element to the longest one.
        if not all(match["colon"] for match in _STRING_OR_FIELD.finditer(text)):
            raise InputError(f"{path}: a list in it holds no numbers, but text")
        return request

    def _items(self, opening: str, closing: str) -> Iterator[int]:
        """Yields the index of each item in a list or an object. The caller must read the item."""
        self._expect(opening)
        index = 0
        while self._next() != closing:
            if index:
                self._expect(",")
            yield index
            index += 1
        self._expect(closing)

    def _value(self, path: str) -> tuple[Any, str]:
        """The next value, and its text."""
        self._next()
        window = self._text[self._position : self._position + self._longest_value]
        try:
            value, length = _DECODER.raw_decode(window)
            if not (text := window[:length]).isascii():
                value = json.loads(text.encode("latin-1"))
        except (ValueError, RecursionError):
            if len(window) < self._longest_value:
                raise InputError(NO_JSON) from None
            limit = f"{self._longest_value:,} bytes, which is more than this player's spaces need"
            raise InputError(f"{path}: it is no JSON, or longer than {limit}") from None
        self._position += length
        return value, text

    def _next(self) -> str:
        """Skips whitespace, and peeks at the next character. Returns '' at the end."""
        space = _SPACE.match(self._text, self._position)
        assert space is not None
        self._position = space.end()
        return self._text[self._position : self._position + 1]

    def _expect(self, character: str) -> None:
        if self._next() != character:
            raise InputError(NO_JSON)
        self._position += 1


def _validated(model: type[ModelT], fields: Any, path: str) -> ModelT:
    """Validates the fields, with a short error, since Pydantic's own would echo the input."""
    try:
        return model.model_validate(fields)
    except ValidationError as error:
        finding = error.errors()[0]
        place = ".".join(filter(None, [path, *map(str, finding["loc"][:1])]))
        raise InputError(f"{place or 'body'}: {finding['msg']}") from None
