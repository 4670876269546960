import numpy as np
import pytest
from gymnasium import spaces

from kubeleague.algorithms.rollout_collector import RolloutCollector
from kubeleague.games.builtin.connect_four import ConnectFour
from kubeleague.games.description import GameDescription
from kubeleague.games.interface import Events, Game, Kind, Seat, View
from kubeleague.games.user_code import Trust
from kubeleague.league.tickets import PlayerRef, Ticket
from kubeleague.networks.architecture import Architecture
from kubeleague.networks.weights import Networks
from kubeleague.players.scripted import ScriptFactory
from kubeleague.runtime.actor.match_runner import MatchRunner
from kubeleague.spec.sections.game import GameSpec
from kubeleague.spec.sections.players import PlayerSpec
from tests.support.algorithms import actor_context

SLOTS = 4
SPEC = GameSpec(name="relay")


class Relay(Game):
    """Four ticks and then a time-out. Every seat is paid the tick's number, present or not."""

    kinds = (
        Kind(spaces.Box(0, 9, (1,)), spaces.Discrete(2)),
        Kind(spaces.Box(0, 9, (1,)), spaces.Box(-1, 1, (1,))),
    )
    seats = (Seat("stays"), Seat("dies"), Seat("joins", kind=1), Seat("idles"))
    acts_at = np.array([[1, 1, 0, 0], [1, 1, 0, 0], [1, 0, 1, 0], [1, 0, 0, 0]], bool)

    def __init__(self):
        self.ticks = np.zeros(SLOTS, int)
        self.seeds = []

    def reset(self, slots, seeds, params):
        self.ticks[slots] = 0
        self.seeds += seeds.tolist()

    def movers(self, slots):
        return (slots[:, None] * 4 + np.arange(4))[self.acts_at[self.ticks[slots]]]

    def observe(self, kind, rows):
        return View({"": self.ticks[rows // 4, None].astype(np.float32)})

    def step(self, slots, actions):
        self.ticks[slots] += 1
        ticks = self.ticks[slots]
        left = (ticks[:, None] == 2) & (np.arange(4) == 1)
        return Events(np.tile(ticks[:, None], 4), ticks == 4, timed_out=ticks == 4, left=left)


@pytest.fixture(params=[False, True], ids=["in turn", "overlapping"])
def runner(request):
    """With a learning player whose value is a hundred times the tick that it sees."""
    game = Relay()
    description = GameDescription.of(game, SPEC)
    player = PlayerSpec(name="main", model={"hidden": []})
    networks = Networks(Architecture.of(player, description, None, "", ""), Trust(), seed=0)
    for network in networks:
        network.value.linear.weight.data[:] = 100
    scripts = ScriptFactory(game, description, Trust(), np.random.default_rng(0))
    runner = MatchRunner(scripts, SPEC, SLOTS, None, overlaps=request.param)
    runner.controllers.collectors["main"] = RolloutCollector(
        networks, actor_context(SLOTS), discount=1, gae_lambda=1
    )
    return runner


def play(runner, lineup, count=1, purpose="training", trainees=("main",)):
    player_refs = (PlayerRef("main"), PlayerRef("random", script="random"))
    runner.add(Ticket(purpose, player_refs, (lineup,), count, first_seed=10, trainees=trainees))
    while not runner.is_idle:
        runner.tick()


def returns_by_seat(runner):
    found = {}
    for controller in runner.controllers.collectors["main"].controllers:
        rollout = controller.recorder.take() if controller.recorder.closed else {"seat": []}
        for row, seat in enumerate(rollout["seat"]):
            found.setdefault(seat, []).append(rollout["value"][row] + rollout["advantage"][row])
    return found


def test_seats_join_late_die_early_or_never_act_and_a_time_out_bootstraps(runner):
    play(runner, ("main",) * 4)
    assert returns_by_seat(runner) == {0: [410, 409, 407, 404], 1: [3, 2], 2: [407]}


def test_a_game_may_use_up_the_params_of_each_match(runner):
    reset, seen = runner._game.reset, []

    def popping(slots, seeds, params):
        seen.extend(own.pop("level") for own in params)
        reset(slots, seeds, params)

    runner._game.reset = popping
    lineups = (("main",) * 4,)
    runner.add(Ticket("evaluation", (PlayerRef("main"),), lineups, 6, 0, params={"level": 3}))
    while not runner.is_idle:
        runner.tick()
    assert seen == [3] * 6


def test_a_player_learns_from_its_own_moves_alone(runner):
    play(runner, ("random", "main", "random", "random"))
    assert returns_by_seat(runner) == {1: [3, 2]}


def test_a_live_opponent_records_nothing_and_gains_no_steps(runner):
    play(runner, ("main",) * 4, trainees=())
    assert (returns_by_seat(runner), runner.collect().own_steps) == ({}, {})


def test_an_abandoned_players_unreported_matches_are_dropped(runner):
    play(runner, ("main", "random") * 2)
    runner.abandon("main")
    assert runner.collect().tallies == []


def test_every_match_of_a_ticket_is_played_once_and_then_forgotten(runner):
    play(runner, ("main", "random") * 2, count=10)
    results = runner.collect()
    assert sorted(runner._game.seeds) == list(range(10, 20))
    assert (results.steps, results.own_steps) == (40, {"main": 40})
    assert [(tally.matches, tally.timeouts[0][1]) for tally in results.tallies] == [(10, 10)]
    assert not runner.controllers.active
    assert runner.collect().tallies == []


def test_the_players_of_a_turn_based_ticket_take_turns_in_step():
    game, spec = ConnectFour(40), GameSpec(name="connect-four")
    scripts = ScriptFactory(game, GameDescription.of(game, spec), Trust(), np.random.default_rng(0))
    runner, observe, passes = MatchRunner(scripts, spec, 40, None), game.observe, []
    game.observe = lambda kind, rows: passes.append(len(rows)) or observe(kind, rows)
    player_refs = PlayerRef("a", script="random"), PlayerRef("b", script="random")
    runner.add(Ticket("training", player_refs, (("a", "b"), ("b", "a")), 300, first_seed=0))
    ticks = 0
    while not runner.is_idle:
        runner.tick()
        ticks += 1
    results = runner.collect()
    assert len(passes) <= ticks
    assert [tally.matches for tally in results.tallies] == [150, 150]
    assert results.steps == sum(passes) == sum(tally.steps for tally in results.tallies)


def test_other_matches_come_back_one_by_one_and_count_no_steps(runner):
    play(runner, ("random",) * 4, count=6, purpose="evaluation")
    results = runner.collect()
    assert results.steps == 0
    assert sorted(results.completed[0].matches.numbers) == list(range(6))
