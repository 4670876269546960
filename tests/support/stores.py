"""A store with more snapshots than a test has time to train."""

import shutil

import numpy as np

from kubeleague.league.ratings.bradley_terry import PairCounts
from kubeleague.league.ratings.skill import Skill
from kubeleague.saved.league import Segment, open_league
from kubeleague.store.record import WriterId
from kubeleague.store.writer import StoreWriter
from tests.support.simulation import tally_of


def large_league(source, target, snapshots):
    """The results are simulated, for a player that improves ever more slowly."""
    reader, saved = open_league(shutil.copytree(source, target))
    writer, random = (
        StoreWriter(reader.backend, WriterId.of_this_process()),
        np.random.default_rng(0),
    )
    state, weights, saved.history = saved.state, saved.weights_of("main"), None
    state.frozen, state.learning["main"].snapshots = {"random": state.frozen["random"]}, 0
    state.counts = PairCounts()
    strengths, tallies = {"random": 0, "main": 0}, []

    def met(*lineup):
        return tally_of(lineup, [strengths[name] for name in lineup] + random.gumbel(size=(16, 2)))

    for number in range(1, snapshots + 1):
        name, earlier = f"main@{number}", [*state.frozen]
        strengths["main"] = strengths[name] = np.log(number)
        state.take_snapshot("main", weights, steps := 1000 * number)
        state.frozen[name].skill, state.frozen[name].matches = Skill(mu=25 + 6 * np.log(number)), 64
        for rival in random.choice(earlier, 2).tolist():
            tallies += [
                met(*pair).model_copy(update={"purpose": "rating"})
                for pair in ((name, rival), (rival, name))
            ]
            state.counts.add(tallies[-2:])
            tallies.append(met("main", rival).model_copy(update={"trainees": ("main",)}))
        if number % 20 == 0:
            segment = Segment(
                tallies=tallies,
                previous=saved.history,
                time=0,
                steps=steps,
                leaderboard=[],
                learners=[],
            )
            saved.history, tallies = writer.add_history(segment.model_dump_json().encode()), []
    state.refit(sides=2)
    state.playoff.winner = None
    writer.commit(saved.model_dump(mode="json"), state.files, closed=True)
