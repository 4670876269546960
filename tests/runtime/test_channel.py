"""The connection that carries samples and weights."""

import threading
from dataclasses import replace

import numpy as np
import pytest

from kubeleague import InputError
from kubeleague.errors import KubeLeagueError
from kubeleague.runtime.hosting import channel
from kubeleague.runtime.messages import PeerLostError


def caller_of(function, host="127.0.0.1", check_peer=lambda: None):
    return channel.Caller(channel.serve(function, host), check_peer)


@pytest.mark.parametrize("host", ["127.0.0.1", "::1"])
def test_arrays_of_any_layout_arrive_whole_and_writable(host):
    large = np.random.default_rng(0).random((1000, 1000))
    sent = {"large": large, "columns": large.T, "gaps": large[::7, ::3], "none": large[:0]}
    call = caller_of(lambda *arguments: arguments, host)
    for _ in range(2):
        np.testing.assert_equal(answer := call(sent, b"weights"), (sent, b"weights"))
    assert all(array.flags.writeable for array in answer[0].values())


def test_an_error_reaches_the_caller_and_the_connection_goes_on():
    def fail(error):
        raise error

    call = caller_of(fail)
    with pytest.raises(InputError, match="bad"):
        call(InputError("bad"))
    with pytest.raises(KubeLeagueError, match="ValueError: odd"):
        call(ValueError("odd"))
    with pytest.raises(KubeLeagueError, match="cannot pickle"):
        caller_of(threading.Lock)()


def test_a_caller_without_the_secret_is_not_served():
    endpoint = channel.serve((calls := []).append, "127.0.0.1")
    with pytest.raises(PeerLostError):
        channel.Caller(replace(endpoint, secret=bytes(32)), lambda: None)("sample")
    channel.Caller(endpoint, lambda: None)("another")
    assert calls == ["another"]


def test_a_slow_peer_is_awaited_until_it_is_known_to_be_gone(monkeypatch):
    monkeypatch.setattr(channel, "_TIMEOUT_SECONDS", 0.2)
    may_answer = threading.Event()
    assert caller_of(may_answer.wait, check_peer=may_answer.set)() is True

    def lost():
        raise PeerLostError("frozen")

    with pytest.raises(PeerLostError, match="frozen"):
        caller_of(threading.Event().wait, check_peer=lost)(5)
