"""The served and the exported policy are the stored one."""

import asyncio
import json
import re
import shutil
import subprocess
import tracemalloc
from contextlib import contextmanager

import numpy as np
import onnxruntime
import pytest
import torch
import urllib3
from fastapi import HTTPException, Request

import kubeleague as kl
from kubeleague.games.spaces import join
from kubeleague.games.user_code import Trust
from kubeleague.networks.transfer import as_tensors
from kubeleague.networks.weights import Networks
from kubeleague.players.http_api import ActResults
from kubeleague.saved.league import open_league
from kubeleague.serving import admission
from kubeleague.serving.admission import MAX_BODY_BYTES
from kubeleague.serving.export import export
from kubeleague.serving.player import ServedPlayer
from tests.support.leagues import command, own_game, train
from tests.support.tournaments import manifest

MODELS = {
    "masked": ["spec.players.0.model={type: cnn, hidden: [16]}"],
    "continuous": ["spec.game.name=gymnasium:Pendulum-v1", "spec.players.0.model.memory=gru"],
    "nested-recurrent": [own_game("Order"), "spec.players.0.model.memory=lstm"],
}
BOARD = {"observation": [0] * 27, "mask": [True] * 9}


def ask(served, **body):
    return ActResults.model_validate_json(
        served.answer(json.dumps(body, indent=4).encode())[0]
    ).results


def drawn(space, rows, random):
    def leaf(part):
        if part.sizes:
            values = part.starts + random.integers(part.sizes, size=(rows, part.elements))
        else:
            values = random.random((rows, part.elements)).astype(np.float32)
        return values.reshape(rows, *part.shape)

    return {path: leaf(part) for path, part in space.leaves.items()}


@torch.inference_mode()
def as_stored(network, seen, masks, state):
    """By the path that training takes, and by name as the export has them."""
    features, expected = network.features(as_tensors(seen)), {}
    if network.memory:
        features, expected["next_state"] = network.memory.step(features, torch.from_numpy(state))
    parameters = network.action_parameters(features, as_tensors(masks), torch.zeros(len(features)))
    likeliest = network.distribution.to_game(network.distribution.mode(parameters))
    for (path, leaf), part in zip(
        network.architecture.action.leaves.items(), network.distribution.leaves, strict=True
    ):
        expected[join("action", path)] = likeliest[path]
        if leaf.sizes:
            chances = [parameters[path][:, i, :size].exp() for i, size in enumerate(leaf.sizes)]
            expected[join("probabilities", path)] = torch.cat(chances, 1)
        else:
            low, high = leaf.bounds()
            radius, means = (high - low) / 2, parameters[path].numpy()
            expected[join("mean", path)] = low + radius * (1 + means)
            expected[join("std", path)] = radius * part.log_std.exp().numpy() + 0 * means
    _, values = network.outputs(features, torch.zeros(len(features)))
    expected["value"] = network.value.mean + network.value.std * values
    return {name: np.asarray(values) for name, values in expected.items()}


@pytest.mark.parametrize("model", MODELS)
def test_export_and_service_give_the_stored_probabilities_step_after_step(model, tmp_path):
    quick = (
        "spec.players.0.ppo.batchSize=256",
        "spec.evaluation.matches=0",
        "spec.ratings.minMatches=1",
    )
    train(tmp_path, *MODELS[model], *quick, "spec.stop.steps=1500")
    reader, saved = open_league(tmp_path)
    weights = reader.file(saved.weights_of("main"))
    (network,), random = Networks.from_bytes(weights, Trust()), np.random.default_rng(0)
    session = onnxruntime.InferenceSession(export(weights, None, False))
    served, spaces = ServedPlayer(tmp_path, "main", False), network.architecture
    for rows in (1, 5):
        state = np.zeros((rows, network.state_width), np.float32)
        for _ in range(3):
            seen, masks = drawn(spaces.observation, rows, random), spaces.action.all_legal(rows)
            for mask in masks.values():
                mask[np.arange(rows), random.integers(mask.shape[1], size=rows)] = False
            expected = as_stored(network, seen, masks, state)

            inputs = {join("observation", path): values for path, values in seen.items()}
            inputs |= {join("mask", path): values for path, values in masks.items()}
            outputs = session.run([*expected], inputs | ({"state": state} if state.size else {}))
            for (name, values), output in zip(expected.items(), outputs, strict=True):
                np.testing.assert_allclose(output, values, atol=1e-5, err_msg=name)

            requests = [
                {
                    "observation": spaces.observation.json_at(seen, row),
                    "mask": spaces.action.json_at(masks, row),
                    "state": state[row].tolist() or None,
                }
                for row in range(rows)
            ]
            results = ask(served, requests=requests, greedy=True)
            for name, values in expected.items():
                figure, _, path = name.removeprefix("next_").partition("/")
                given = [getattr(result, figure) for result in results]
                if figure not in ("state", "value"):
                    given = [spaces.action.flatten(own)[path] for own in given]
                np.testing.assert_allclose(given, values, atol=1e-5, err_msg=name)
            state = expected.get("next_state", state)


def test_it_follows_its_league_and_outlasts_a_store_that_is_away(tmp_path):
    train(store := tmp_path / "store", "spec.stop.steps=3000")
    served = ServedPlayer(store, "main", False)
    before = served.version.file
    train(store, "spec.stop.steps=9000")
    served.refresh()
    assert served.version.file == open_league(store)[1].weights_of("main") != before
    shutil.rmtree(store)
    served.refresh()
    assert (served.refresh_errors, len(ask(served, requests=[BOARD]))) == (1, 1)


def test_a_large_body_is_answered_in_order_and_within_ten_times_its_size(trained_store):
    served, board = ServedPlayer(trained_store, "main", False), [[[0] * 3] * 3] * 3
    requests = [
        {"observation": board, "mask": np.eye(9, dtype=int)[n % 9].tolist()} for n in range(300)
    ]
    assert [own.action for own in ask(served, requests=requests)] == [n % 9 for n in range(300)]
    for observation in (b"[]," * 10**6, b"{}," * 10**6, b'"%b",' % (b"x" * 10**4) + b"0," * 10**5):
        body = b'{"requests": [{"observation": [%b0]}]}' % observation
        body += b" " * (3 * 10**6 - len(body))
        tracemalloc.start()
        with pytest.raises(kl.InputError, match=r"requests\[0\]"):
            served.answer(body)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert peak < 10 * len(body)


def test_bodies_wait_for_room_and_one_that_never_comes_gives_its_room_up(monkeypatch):
    monkeypatch.setattr(admission, "_MAX_WAITING", 1)
    monkeypatch.setattr(admission, "_SECONDS_TO_SEND", 0.05)
    gate, outcomes = admission.BodyLimiter(), []

    async def call(name, size, delay=0):
        async def receive():
            await asyncio.sleep(delay)
            return {"type": "http.request", "body": b"read"}

        scope = {"type": "http", "headers": [(b"content-length", b"%d" % size)]}
        try:
            async with gate.body_of(Request(scope, receive)) as body:
                outcomes.append((name, body.decode()))
        except HTTPException as error:
            outcomes.append((name, error.status_code))

    async def all_at_once():
        large = [call("silent", MAX_BODY_BYTES, 60), *(call(n, MAX_BODY_BYTES) for n in "ab")]
        await asyncio.gather(*large, call("small", 100))

    asyncio.run(all_at_once())
    assert outcomes == [("b", 503), ("small", "read"), ("silent", 408), ("a", "read")]


@contextmanager
def service(store):
    arguments = command("serve", store, "best", "--port=0", "--token=sesame", "--follow")
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield re.search(r"http://127\.0\.0\.1:\d+", process.stderr.readline())[0]
        finally:
            process.terminate()


REFUSED = [
    (b"{", "must be a JSON object"),
    (b'{"requests": ' + b"[" * 100_000, "must be a JSON object"),
    (b'{"requests": [] } 1', "must be a JSON object"),
    (b'{"requests": [],}', "must be a JSON object"),
    (b'{"requests": [], "requests": []}', "requests: it is given twice"),
    ({"requests": {}}, "requests: Input should be a valid list"),
    ({"requests": [{"mask": None}]}, "requests[0].observation: Field required"),
    ({"requests": [{"observation": [[]] * 10**5}]}, "more than this player's spaces need"),
    ('{"requests": [{"observation": 0, "seat": "é"}]}'.encode(), "no seat 'é'"),
    ({}, "requests: Field required"),
    ({"requests": [BOARD], "gredy": True}, "gredy: Extra inputs"),
    ({"requests": [BOARD] * 4097}, "at most 4096"),
    (
        {"requests": [BOARD, {"observation": [0]}]},
        "requests[1].observation: expected the shape (3, 3, 3)",
    ),
    ({"requests": [{"observation": [[0], 1]}]}, "uneven"),
    ({"requests": [{"observation": ["x"] * 27}]}, "holds no numbers"),
    ({"requests": [{"observation": [float("nan")] * 27}]}, "not finite"),
    ({"requests": [{"observation": [1e300] * 27}]}, "not finite"),
    ({"requests": [{"observation": {"a": 1}}]}, "expected the shape"),
    ({"requests": [BOARD | {"mask": [False] * 9}]}, "no action is legal"),
    ({"requests": [BOARD | {"mask": [*range(9)]}]}, "true or false for each choice"),
    ({"requests": [BOARD | {"seat": "player_2"}]}, "did you mean"),
    (b" " * (MAX_BODY_BYTES + 1), "Too Large"),
]


def test_the_service_refuses_bad_requests_goes_on_and_enters_a_tournament(
    trained_store, tmp_path, monkeypatch
):
    def call(path, body=None, token="sesame"):
        headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
        content = {"body": body} if isinstance(body, bytes) else {"json": body}
        method = "GET" if body is None else "POST"
        return urllib3.request(method, url + path, headers=headers, timeout=60, **content)

    with service(trained_store) as url:
        for body, cause in REFUSED:
            answer = call("/act", body)
            assert (answer.status // 100, cause in answer.data.decode()) == (4, True), answer.data
        opened = {p: call(p, token="x").status for p in ("/healthz", "/readyz", "/docs", "/player")}
        assert [*opened.values()] == [200, 200, 200, 401]
        assert call("/act", {"requests": [BOARD]}, token="wrong").status == 401
        assert "/act" in call("/openapi.json").json()["paths"]
        assert call("/player").json()["player"].startswith("main@")

        monkeypatch.setenv("KUBELEAGUE_SECRET_S__token", "sesame")
        remote = {"name": "served", "remote": {"url": url, "secretName": "s"}}
        stored = {"name": "stored", "store": str(trained_store), "players": ["best"]}
        tournament = manifest(remote, stored, "mcts:2", greedy=True, matchesPerPlayer=16)
        result = kl.run(tournament, tmp_path, serial=True)
        assert (result.payoffs["served"]["stored/best"].score, result.warnings) == (0.5, [])
        assert 'kubeleague_serve_calls_total{code="413"} 1' in call("/metrics").data.decode()
