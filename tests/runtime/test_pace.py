"""Where a run's time goes, and what it makes of that."""

import pytest

from kubeleague.league.ticket_size import TicketSizer
from kubeleague.runtime.local.cores import ActorScaler, CoreSplit, split_cores
from kubeleague.runtime.local.run import prepare
from kubeleague.runtime.telemetry.bottleneck import describe_time
from kubeleague.spec.wire.progress import LearnerProgress, Progress
from tests.support.leagues import small


def progress_with(actors, *learners, at_work=1):
    zeros = dict.fromkeys(["updates", "samples", "dropped_samples"], 0)
    return Progress(
        league="l",
        stage="training",
        seconds=3600,
        leaderboard=[],
        algorithms={"p": "ppo"},
        actor_steps={str(number): 1 for number in range(at_work)},
        actor_seconds=actors,
        learners=[LearnerProgress(player="p", metrics={}, seconds=s, **zeros) for s in learners],
        **dict.fromkeys(["steps", "matches", "steps_per_second", "pool_size", "saved_at"], 0),
    )


@pytest.mark.parametrize(
    ("actors", "learners", "advice"),
    [
        ({"game": 8, "inference": 2}, [{"learning": 1, "waiting": 9}], "The game sets"),
        ({"game": 2, "inference": 8}, [{"learning": 1, "waiting": 9}], "Inference sets"),
        ({"game": 5, "waiting": 5}, [{"learning": 9, "waiting": 1}], "The learner sets"),
        (
            {"game": 5, "waiting": 5},
            [{"waiting": 10}, {"learning": 10, "waiting": 0}],
            "The learner sets",
        ),
        ({"game": 5, "waiting": 5}, [{"learning": 5, "waiting": 5}], "Transfer sets"),
        (
            {"game": 5, "waiting": 5},
            [{"learning": 2, "transfer": 8, "waiting": 0}],
            "Transfer sets",
        ),
        ({"game": 8, "waiting": 2}, [{"learning": 9, "waiting": 1}], "Actors and learner are"),
    ],
)
def test_the_advice_names_what_sets_the_pace(actors, learners, advice):
    assert describe_time(progress_with(actors, *learners))[1].startswith(advice)


def test_an_evolving_player_is_told_nothing_of_ppo():
    progress = progress_with({"game": 6, "waiting": 4}, {"learning": 4, "waiting": 6})
    progress.algorithms["p"] = "cmaes"
    assert describe_time(progress)[1].startswith("The game sets")


def test_the_shares_are_told_once_there_is_enough_to_go_by():
    """An old league that has just resumed has too little, however many actors it has."""
    assert describe_time(progress_with({"game": 50}, {"learning": 1, "waiting": 1})) == []
    assert describe_time(progress_with({"game": 1, "inference": 3}, {"learning": 2})) == []
    (shares,) = describe_time(progress_with({"game": 2, "inference": 6}, {"learning": 4}))
    assert shares == "Actors: inference 75%, game 25%. Learner: learning 100%."


def test_a_run_books_each_activity_and_in_one_thread_nobody_waits(tmp_path):
    seen, league = [], small("spec.stop.steps=6000")
    prepare(league, tmp_path, False).train(serial=True, metrics_port=None, watch=seen.append)
    assert seen[-1].actor_seconds.keys() == {"game", "inference", "scoring", "transfer"}
    assert seen[-1].learners[0].seconds.keys() == {"learning", "transfer"}
    assert seen[-1].learners[0].process


@pytest.mark.parametrize(
    ("cores", "players", "on_gpu", "split"),
    [
        (1, 1, False, (1, 1, 1, 0)),
        (2, 3, False, (1, 1, 1, 1)),
        (8, 1, False, (4, 1, 4, 4)),
        (12, 3, False, (6, 3, 2, 6)),
        (16, 3, True, (13, 1, 1, 0)),
    ],
)
def test_a_local_run_splits_the_cores(cores, players, on_gpu, split):
    assert split_cores(cores, players, on_gpu=on_gpu) == CoreSplit(*split)


def test_only_a_learner_with_one_thread_borrows_an_actors_core():
    splits = {cores: split_cores(cores, 1, on_gpu=False) for cores in (1, 2, 3, 4, 16)}
    assert [cores for cores, split in splits.items() if split.has_spare_thread] == [2, 3]
    assert not split_cores(16, 1, on_gpu=True).has_spare_thread


def test_spare_actors_join_while_the_learner_waits_and_the_others_are_at_work():
    spares, sheet, clock = ActorScaler(CoreSplit(4, 1, 4, 4)), {"learning": 0, "waiting": 5}, [0]

    def after(activity, at_work):
        sheet[activity], clock[0] = sheet[activity] + 5, clock[0] + 5
        return [*spares.actors_to_add(lambda: progress_with({}, sheet, at_work=at_work), clock[0])]

    assert after("waiting", 4) == after("learning", 4) == []  # The start does not count.
    assert after("waiting", 4) == [4, 5]
    assert after("waiting", 5) == after("waiting", 6) == []
    assert [index for _ in range(9) for index in after("waiting", 8)] == [6, 7]


@pytest.mark.parametrize(
    ("ticket", "actors", "matches_per_second", "players", "factors"),
    [
        (512, 1, 1e6, 100, (1, 1)),
        (512, 1, 5000, 1000, (1, 7)),
        (32, 1, 500, 1000, (1, 1)),
        (32, 1000, 100, 10, (1, 1)),
        (512, 1000, 1_536_000, 10, (100, 100)),
    ],
)
def test_tickets_grow_only_where_they_would_cost(
    ticket, actors, matches_per_second, players, factors
):
    (scale := TicketSizer(ticket)).record_throughput(actors, matches_per_second, matches_per_second)
    assert (scale.load_factor, scale.factor(players)) == factors


def test_actors_that_a_learner_holds_back_keep_small_tickets():
    (scale := TicketSizer(512)).record_throughput(100, played=5000, possible=500_000)
    assert scale.load_factor == 1
