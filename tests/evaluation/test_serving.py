"""The served and the exported policy are the stored one."""

import re
import shutil
import subprocess
from contextlib import contextmanager

import numpy as np
import onnxruntime
import pytest
import torch
import urllib3

import kubeleague as kl
from kubeleague.evaluation.export import export
from kubeleague.evaluation.serving.app import MOST_BODY_BYTES
from kubeleague.evaluation.serving.player import ServedPlayer
from kubeleague.games.spaces import join
from kubeleague.games.user_code import Trust
from kubeleague.policies.network_controller import as_tensors
from kubeleague.policies.protocol import Requests
from kubeleague.policies.weights import Networks
from kubeleague.runtime.saved import open_league
from tests.support.leagues import command, own_game, train
from tests.support.tournaments import manifest

MODELS = {
    "masked": ["spec.players.0.model={type: cnn, hidden: [16]}"],
    "continuous": ["spec.game.name=gymnasium:Pendulum-v1", "spec.players.0.model.memory=gru"],
    "nested-recurrent": [own_game("Order"), "spec.players.0.model.memory=lstm"],
}
BOARD = {"observation": [0] * 27, "mask": [True] * 9}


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
        network.blueprint.action.leaves.items(), network.distribution.leaves, strict=True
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
    served, spaces = ServedPlayer(tmp_path, "main", False), network.blueprint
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
            results = served.answer(Requests(requests=requests, greedy=True)).results
            for name, values in expected.items():
                figure, _, path = name.removeprefix("next_").partition("/")
                given = [getattr(result, figure) for result in results]
                given = (
                    given if figure == "state" else [spaces.action.flatten(g)[path] for g in given]
                )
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
    assert (served.refresh_errors, len(served.answer(Requests(requests=[BOARD])).results)) == (1, 1)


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
    (b"[" * 100_000, "parsing the body"),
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
    (b" " * (MOST_BODY_BYTES + 1), "Too Large"),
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
