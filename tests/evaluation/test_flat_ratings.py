"""Each cause of a flat rating is brought about in a real league."""

import html

import pytest

from kubeleague.runtime.local.run import prepare
from tests.support.leagues import own_game, small

PLAYER = "spec.players.0."
OFTEN = (
    f"{PLAYER}snapshot.everySteps=1000",
    f"{PLAYER}ppo={{batchSize: 256, learningRate: 0.05, entropy: 0}}",
    "spec.stop.steps=6000",
)
WITH_LOW = "spec.players=[{name: main, model: {hidden: [8]}}, {name: low, scripted: 'constant:0'}]"
ONLY_LOW = "{strategy: fixed, fixed: [{name: low}]}"


@pytest.mark.parametrize(
    ("cause", "overrides"),
    [
        ("closedGate", [f"{PLAYER}snapshot={{winRate: 0.999}}", "spec.evaluation.everySteps=3000"]),
        ("allDraws", [*OFTEN, "spec.game.maxSteps=4"]),
        (
            "collapsedEntropy",
            [
                *OFTEN,
                own_game("higher_wins"),
                f"{PLAYER}opponents.strategy=self",
            ],
        ),
        (
            "weakOpponents",
            [WITH_LOW, *OFTEN, own_game("higher_wins"), f"{PLAYER}opponents={ONLY_LOW}"],
        ),
    ],
)
def test_the_progress_and_the_report_name_the_cause(kubeleague, tmp_path, cause, overrides):
    seen = []
    local = prepare(small("spec.evaluation.matches=10", *overrides), tmp_path / "store", False)
    local.train(serial=True, metrics_port=None, watch=seen.append)
    warning = next(warning for warning in seen[-1].warnings if warning.cause == cause)
    assert seen[0].warnings == []
    assert kubeleague("report", "store", "--replays=0", "--matches=0")[0] == 0
    assert warning.message in html.unescape((tmp_path / "small-report.html").read_text()[:20_000])


def test_a_league_that_learns_has_no_warning(kubeleague, trained_store, tmp_path):
    assert kubeleague("report", trained_store, "--replays=0")[0] == 0
    assert 'class="warning"' not in (tmp_path / "small-report.html").read_text()[:20_000]
