import enum
import json
from http import HTTPStatus
from pathlib import Path

import numpy as np
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from kubeleague import InputError
from kubeleague.spec.loading.manifest import read_league
from kubeleague.spec.loading.validation import validate
from kubeleague.spec.loading.yaml_dialect import read_documents
from kubeleague.spec.resources.league import League, LeagueSpec
from tests.support.leagues import SMALL, small

FOLDER = Path(__file__).parents[2] / "examples"
EXAMPLES = [*sorted(FOLDER.glob("*.yaml")), FOLDER / "market/league.yaml"]
LEAST = """\
apiVersion: kubeleague.dev/v1alpha1
kind: League
metadata: {name: least}
spec:
  game: {name: connect-four}
"""


def read_bytes(tmp_path, data):
    (tmp_path / "league.yaml").write_bytes(data)
    return read_league(tmp_path / "league.yaml")


def test_a_game_is_all_that_a_league_needs(tmp_path):
    spec = read_bytes(tmp_path, LEAST.encode()).spec
    assert [player.name for player in spec.learning_players] == ["main"]
    assert (spec.anchor.name, spec.anchor.scripted) == ("random", "random")


def test_a_listed_random_player_becomes_the_anchor():
    spec = small("spec.players=[{name: main}, {name: chance, scripted: random}]").spec
    assert [player.name for player in spec.players] == ["main", "chance"]
    assert spec.anchor.name == "chance"


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("spec.playrs=[]", "spec.playrs: unknown field; did you mean 'players'?"),
        (
            "spec.players.0.ppo.batch_size=64",
            ".ppo.batch_size: unknown field; did you mean 'batchS",
        ),
        (
            "spec.store.volume.sise=1Gi",
            "spec.store.volume.sise: unknown field; did you mean 'size'",
        ),
        ("spec.players.0.opponents.strategy=pfps", "unknown value 'pfps'; did you mean 'pfsp'?"),
        ("spec.players=[{name: a}, {name: a}]", "spec.players[1].name: duplicate player 'a'"),
        ("spec.stop.steps=-5", "spec.stop.steps: should be greater than or equal to 1; got -5"),
        ("spec.stop.steps='5'", "spec.stop.steps: should be a valid integer; got '5'"),
        ("spec.stop.seconds=.inf", "spec.stop.seconds: should be a finite number"),
        ("spec.game=connect-four", "spec.game: should be a mapping of fields"),
        ("spec.game=null", "spec.game: this field is required"),
        ("spec.players.0.name=n", "spec.players[0].name: should be text; put it in quotes"),
        ("spec.players.0.name=best", "spec.players[0].name: 'best' stands for the top-rated"),
        ("spec.players.0.name=random", "spec.players[0].name: 'random' is the default anchor's"),
        ("spec.players.0.anchor=true", "spec.players[0].anchor: a learning player moves"),
        ("spec.players.0.scripted=random", "spec.players[0].model: a scripted player does not"),
        ("spec.players=[{name: a, scripted: random}]", "spec.players: a league needs a learning"),
        ("spec.players=[{name: a}, {name: b, scripted: 'mcst:5'}]", "did you mean 'mcts:N'?"),
        ("spec.evaluation.opponents=[main]", "spec.evaluation.opponents[0]: 'main' learns, but"),
        ("spec.players.0.opponents.window=3", "opponents.window: this needs `strategy: window`"),
        ("spec.players.0.opponents.strategy=fixed", "opponents.fixed: `strategy: fixed` needs"),
        ("spec.players.0.opponents.selfPlay=0.9", "selfPlay and checks add up to more than 1"),
        (
            "spec.players.0.opponents={strategy: fixed, fixed: [{name: randon}]}",
            "opponents.fixed[0]: no player 'randon' is listed; did you mean 'random'?",
        ),
        (
            "spec.players=[{name: a, opponents: {strategy: ladder, ladder: {rungs: [a]}}}]",
            "opponents.ladder.rungs[0]: no frozen player 'a' is listed",
        ),
        ("spec.players.0.role=mainExploiter", "players[0].role: there is no main player to"),
        ("spec.players.0.reset.to=start", "players[0].reset.to: it never resets"),
        ("spec.players.0.snapshot.minSteps=20000", "snapshot.minSteps: must not be above"),
        ("spec.players.0.checkpoint={store: a, weights: b}", "give either store or weights"),
        ("spec.pool={maxSize: 2, pinned: [main@1]}", "spec.pool.maxSize: must be at least 3"),
        ("spec.pool.pinned=[main]", "spec.pool.pinned[0]: name a snapshot"),
        ("spec.actors.resources.limits.cpu=lots", "limits.cpu: 'lots' is no quantity"),
        ("spec.store={url: 's3://b', volume: {}}", "spec.store.url: give either a url or a volume"),
        ("metadata.name=" + "x" * 41, "metadata.name: should have at most 40 characters"),
        ("kind=Leage", "kind: unknown value 'Leage'; did you mean 'League'?"),
        ("spec.stop", "--set spec.stop: expected PATH=VALUE"),
        ("spec.players.mian.role=main", "the list has no item 'mian'; did you mean 'main'?"),
        ("spec.stop.steps.more=1", "--set spec.stop.steps.more: 20000 has no field 'more'"),
    ],
)
def test_a_mistake_is_named_with_its_path(override, message):
    with pytest.raises(InputError) as refusal:
        small(override)
    assert message in str(refusal.value)


def test_a_dict_means_what_a_file_would():
    spec = {"game": {"name": "duel", "params": {"y": "no"}}, "stop": {"steps": 1e6}, "seed": None}
    league = read_league(SMALL | {"spec": spec})
    assert (league.spec.stop.steps, league.spec.game.params) == (1_000_000, {"y": "no"})


def test_overrides_leave_the_callers_dict_alone():
    assert small("spec.players[main].ppo.epochs=3").spec.players[0].ppo.epochs == 3
    assert SMALL["spec"]["players"][0]["ppo"]["epochs"] == 1


@pytest.mark.parametrize(
    "data",
    [
        LEAST.replace("\n", "\r\n").encode(),
        LEAST.encode("utf-8-sig"),
        LEAST.encode("utf-16"),
        f"---\n{LEAST}---\n".encode(),
        f"apiVersion: v1\nkind: ConfigMap\n---\n{LEAST}".encode(),
        f"{LEAST}  stop:\nstatus: {{phase: Running}}\n".replace("least", "least, uid: x").encode(),
        json.dumps({"kind": "List", "items": read_documents(LEAST)}).encode(),
    ],
    ids=["crlf", "bom", "utf-16", "empty-documents", "config-map", "kubectl-get", "list"],
)
def test_a_file_as_people_save_it_reads_like_the_clean_one(tmp_path, data):
    assert read_bytes(tmp_path, data) == read_bytes(tmp_path, LEAST.encode())


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "holds no League"),
        (b"- a list", "holds no League"),
        (b"apiVersion: v1\nkind: Pod", r"holds no League \(its kind is Pod\)"),
        (b"\x89PNG\x00", "is not valid YAML"),
        (b"a: !!bool maybe", "does not fit its type: 'maybe'"),
        (b"a: [", "is not valid YAML"),
        (b"a: !!python/object/apply:os.getcwd []", "is not valid YAML"),
        (f"{LEAST}---\n{LEAST}".encode(), "holds 2 Leagues"),
        (f"{LEAST}  game: {{name: other}}".encode(), "'game' is given twice"),
    ],
)
def test_a_file_that_is_no_league_is_refused(tmp_path, data, message):
    with pytest.raises(InputError, match=message):
        read_bytes(tmp_path, data)


def doubling(form):
    return "a0: &a0 {x: 1}\n" + "".join(
        f"a{n + 1}: &a{n + 1} {form.replace('ALIAS', f'*a{n}')}\n" for n in range(60)
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (LEAST + "#" * 2**21, "more than 2 MiB"),
        ("[" * 100_000, "more than 32 levels"),
        (doubling("[ALIAS, ALIAS]"), "more than 100,000 keys and values"),
        (doubling("{<<: [ALIAS, ALIAS]}"), "more than 100,000 keys and values"),
        (f"a: &a {'x' * 10_000}\nb: [{'*a,' * 1000}]", "more than 100,000 keys and values"),
        ("a: &a [*a]", "more than 100,000 keys and values"),
        (doubling("[ALIAS]") + LEAST, "more than 32 levels"),
    ],
    ids=["bytes", "nesting", "aliases", "merges", "long-aliases", "a-loop", "nesting-by-alias"],
)
def test_a_file_past_a_limit_is_refused(tmp_path, text, message):
    with pytest.raises(InputError, match=f"is too large: .*{message}"):
        read_bytes(tmp_path, text.encode())


def test_a_dict_has_the_same_limits_and_a_message_only_so_many_lines():
    endless = {}
    endless["spec"] = endless
    with pytest.raises(InputError, match="more than 32 levels"):
        read_league(endless)
    with pytest.raises(InputError, match=r"and 980 more$"):
        read_league(SMALL | {f"unknown{n}": 1 for n in range(1000)})


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("3e-4", 0.0003),
        ("1e6", 1_000_000),
        ("1.0", 1),
        ("1_000", 1000),
        ("0o17", 15),
        ("y", True),
        ("off", False),
        ("'y'", "y"),
        ("1:30", "1:30"),
        ("2026-01-01", "2026-01-01"),
        ("{on: 1, 2: 3, gone: null}", {"true": 1, "2": 3}),
        ("[&a {x: 1}, {<<: *a, z: 2}]", [{"x": 1}, {"x": 1, "z": 2}]),
    ],
)
def test_yaml_is_read_as_kubernetes_reads_it(text, value):
    (read,) = read_documents(text)
    assert (read, type(read)) == (value, type(value))


def read_params(params):
    return read_league(
        SMALL | {"spec": {"game": {"name": "duel", "params": params}}}
    ).spec.game.params


def test_a_dict_is_read_like_the_same_manifest_in_a_file():
    red = enum.Enum("Colour", {"RED": "red"}, type=str).RED
    params = {
        "numbers": (1.0, 3e-4, 1e30, np.float64(2), np.float64(0.5), HTTPStatus.OK, True, None),
        "texts": ["y", "1e6", red, np.str_("a")],
        "keys": {2: "a", True: "b", None: "c", 1.5: "d", red: "e", "absent": None},
    }
    assert repr(read_params(params)) == repr(read_documents(json.dumps(params))[0])


@pytest.mark.parametrize(
    ("value", "message"),
    [
        (Path("maps"), "only what JSON can: Object of type PosixPath"),
        (np.int64(1), "only what JSON can: Object of type int64"),
        (float("nan"), "only what JSON can: Out of range float"),
        ({(1, 2): 3}, "only what JSON can: keys must be"),
        (["x" * 6400] * 1000, "too large: .*100,000 keys and values"),
        (dict.fromkeys(range(60_000), 0), "too large: .*100,000 keys and values"),
    ],
    ids=["path", "numpy-integer", "nan", "tuple-key", "long-texts", "many-keys"],
)
def test_a_dict_that_no_file_could_hold_is_refused(value, message):
    with pytest.raises(InputError, match=message):
        read_params({"value": value})


def field_paths(value, path=""):
    items = enumerate(value) if isinstance(value, list) else value.items()
    for key, inner in items:
        yield f"{path}.{key}".lstrip(".")
        if isinstance(inner, dict | list):
            yield from field_paths(inner, f"{path}.{key}")


PATHS = list(field_paths(small().model_dump(mode="json")))
VALUES = st.recursive(
    st.booleans() | st.integers(-2, 40) | st.floats(-1, 2) | st.text("ab:1", max_size=4),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.just("name"), inner),
    max_leaves=3,
)


@given(st.lists(st.tuples(st.sampled_from(PATHS), VALUES), min_size=10, max_size=10))
def test_any_edit_is_refused_or_survives_every_journey(edits):
    for path, value in edits:
        try:
            league = read_league(small(), [f"{path}={yaml.safe_dump(value)}"])
        except InputError as refusal:
            assert refusal.args[0]  # noqa: PT017
            continue
        assert League.model_validate_json(league.model_dump_json()) == league
        settings = league.spec.training_settings()
        assert validate(LeagueSpec, settings).training_settings() == settings
