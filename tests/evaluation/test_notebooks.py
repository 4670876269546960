"""What a researcher does with a league from Python."""

import re
import subprocess
import sys
from dataclasses import asdict

import nbclient
import nbformat
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import kubeleague
from hack.generate import ROOT
from tests.support.leagues import SMALL, own_game, saved, train
from tests.support.tournaments import manifest

BRIEF = "spec.stop.steps=300", "spec.evaluation.matches=2", "spec.ratings.minMatches=1"


@pytest.fixture(scope="module")
def page(trained_store):
    """The variables that the page's code leaves, with tic-tac-toe in place of Connect Four."""
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs/notebooks.md").read_text(), re.S)
    assert len(blocks[0].splitlines()) < 20
    code = "".join(blocks).replace("runs/connect-four", str(trained_store))
    exec(code.replace("connect-four", "openspiel:tic_tac_toe"), variables := {})
    return variables


def test_the_page_plots_the_ratings_and_tables_the_payoffs(page, trained_store):
    snapshots = [each for each in saved(trained_store).state.frozen.values() if each.origin]
    (line,), table = page["axes"].lines, page["table"]
    assert line.get_xydata().tolist() == [[each.steps, each.rating] for each in snapshots]
    assert table.loc["main@3", "random"] == pytest.approx(1 - table.loc["random", "main@3"])
    assert table.loc["main@3", "random"] > 0.7
    assert page["result"].matches == 20
    assert page["output"].probabilities.sum(1) == pytest.approx([1, 1])


def test_a_player_of_stable_baselines_enters_a_tournament(
    page, trained_store, tmp_path, monkeypatch
):
    class Outsider:
        def act(self, observation, mask):
            action = int(page["model"].predict(observation)[0])
            return action if mask[action] else int(mask.argmax())

    monkeypatch.setattr("tests.support.games.Outsider", Outsider, raising=False)
    entrants = [
        {"name": "league", "store": str(trained_store), "players": ["best"]},
        {"name": "sb3", "scripted": "python:tests.support.games:Outsider"},
    ]
    result = kubeleague.run(manifest(*entrants, stop={"matches": 20}), tmp_path, serial=True)
    assert page["model"].num_timesteps == 256
    assert [row.matches >= 20 for row in result.players if row.name == "sb3"] == [True]


def test_history_and_evaluations_come_oldest_first_without_torch_or_ray(trained_store):
    store, state = kubeleague.open_store(trained_store), saved(trained_store).state
    *_, last = evaluations = store.evaluations()
    assert [row.steps for row in evaluations] == sorted(row.steps for row in evaluations)
    assert (last.opponent, last.matches) == ("random", 200)
    assert last.score == state.learning["main"].evaluation.win_rate
    entropies = [row for row in store.history() if row.metric == "entropy"]
    assert entropies[0].value > entropies[-1].value == state.learning["main"].entropy
    assert asdict(entropies[-1]).keys() == {"steps", "time", "player", "metric", "value"}

    read = f"s = kubeleague.open_store({str(trained_store)!r}); s.history(), s.payoffs()"
    code = f"import sys, kubeleague; {read}; sys.exit(bool({{'torch', 'ray'}} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.filterwarnings("ignore:.*WARN")
def test_an_environment_passes_the_checker_and_pays_the_loser_of_each_side(trained_store):
    env = kubeleague.gymnasium_env(trained_store, ["mcts:30"])
    check_env(env, skip_render_check=True)
    env.reset(seed=0)
    returns, seats = [], set()
    for _ in range(20):
        (_, info), is_over = env.reset(), False
        seats.add(*info["seats"])
        while not is_over:
            assert env.action_masks().tolist() == info["action_mask"].tolist()
            action = env.np_random.choice(np.flatnonzero(info["action_mask"]))
            _, reward, is_over, truncated, info = env.step(action)
            assert (info["illegal_action"], truncated) == (False, False)
        returns.append(reward)
    assert (len(seats), np.mean(returns) < -0.5) == (2, True)


def test_an_illegal_action_is_replaced_and_a_wrong_one_refused(trained_store):
    env = kubeleague.gymnasium_env(trained_store, side=saved(trained_store).game.sides[1])
    _, info = env.reset(seed=0)
    with pytest.raises(kubeleague.InputError, match="the action: expected one of 9, got 9"):
        env.step(9)
    *_, after = env.step(info["action_mask"].argmin())
    assert (after["illegal_action"], after["action_mask"].sum()) == (True, 6)
    with pytest.raises(kubeleague.InputError, match="no player 'bset'"):
        kubeleague.gymnasium_env(trained_store, ["bset"])


@pytest.mark.filterwarnings("ignore:.*WARN")
@pytest.mark.parametrize(
    ("overrides", "ending"),
    [
        ([own_game("Order")], (True, False)),
        (["spec.game={name: 'gymnasium:Pendulum-v1', maxSteps: 3}"], (False, True)),
        (["spec.game={name: 'pettingzoo:mpe2.simple_spread_v4', maxSteps: 3}"], (False, True)),
    ],
    ids=["nested", "time limit", "team"],
)
def test_any_game_becomes_an_environment(overrides, ending, tmp_path):
    train(tmp_path, *overrides, *BRIEF)
    env = kubeleague.gymnasium_env(tmp_path, allow_code=True)
    check_env(env, skip_render_check=True)
    env.reset(seed=0)
    while not any(ends := env.step(env.action_space.sample())[2:4]):
        pass
    assert ends == ending


def test_a_notebook_runs_two_leagues_and_draws_their_progress(tmp_path):
    spec = SMALL["spec"] | {"stop": {"steps": 500}, "evaluation": {"matches": 2}}
    league = SMALL | {"spec": spec | {"ratings": {"minMatches": 1}}}
    cells = (f"import kubeleague; kubeleague.run({league}, '{n}', serial=True);" for n in "ab")
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell) for cell in cells])
    nbclient.execute(notebook, cwd=tmp_path)
    for cell in notebook.cells:
        (output,) = cell.outputs
        assert output.data["text/html"].startswith('<progress value="1"></progress><br>small fin')
