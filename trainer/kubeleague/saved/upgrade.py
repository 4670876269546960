"""Converts data of earlier store formats to the current format as it is read. No other module knows
an earlier format, and nothing in the store is rewritten."""

import copy
import json
from typing import Any

import numpy as np
import safetensors.numpy

from kubeleague.games.description import GameDescription
from kubeleague.league.ratings.bradley_terry import PairCounts, pair_weight
from kubeleague.league.ratings.rating_matches import PLAYERS_IN_A_MATCH
from kubeleague.league.ratings.skill import win_chance
from kubeleague.league.rules import GameRules
from kubeleague.league.state import LeagueState, game_version
from kubeleague.spec.sections.game import GameSpec
from kubeleague.store.record import Record

Json = dict[str, Any]

# Format 1 saved every number of the `cma` library's objects, under the library's names.
_CMAES_FIELDS_OF_FORMAT_1 = {
    ".mean": "mean",
    ".sigma": "sigma",
    ".countiter": "generations",
    ".countevals": "candidates",
    ".pc": "covariance_path",
    ".pc2": "scales_path",
    "adapt_sigma.ps": "sigma_path",
    "sigma_vec.scaling": "scales",
    "sm.C": "covariance",
    "sm.B": "eigenvectors",
    "sm.D": "axis_lengths",
    "sm.count_tell": "covariance_updates",
    "sm.last_update": "decomposed_at",
}


def upgraded_content(record: Record) -> Json:
    if record.format > 1:
        return record.content
    content = copy.deepcopy(record.content)
    if content["kind"] == "League":
        _upgrade_league(content)
    elif content["kind"] == "Tournament":
        _repair_tournament(content)
    return content


def upgraded_segment(segment: Json) -> Json:
    """Upgrades a history file, since a store keeps its old ones. Format 1 has no `format` key."""
    if "format" not in segment:
        _repair_segment(segment)
    return segment


def upgraded_training_state(data: bytes) -> bytes:
    """Upgrades a learner's state file, which stays in format 1 until that learner saves again."""
    header = data[8 : 8 + int.from_bytes(data[:8], "little")]
    if rb"\"numbers\"" not in header:  # Only CMA-ES's metadata had this field.
        return data
    metadata = json.loads(json.loads(header)["__metadata__"]["kubeleague"])
    old = metadata.pop("numbers") | safetensors.numpy.load(data)
    names = _CMAES_FIELDS_OF_FORMAT_1 | {"best": "best"}
    tensors = {new: np.asarray(old[name]) for name, new in names.items() if name in old}
    return safetensors.numpy.save(tensors, metadata={"kubeleague": json.dumps(metadata)})


def _upgrade_league(content: Json) -> None:
    game = GameDescription.model_validate(content["game"])
    _repair_league(content["state"], game.has_winner)
    state = LeagueState.model_validate(content["state"])
    rules = GameRules(game.sides, game.has_winner)
    upgrade_ratings(state, GameSpec.model_validate(content["spec"]["game"]), rules)
    state.cooperation.apart = 1  # A competitive game stays so, with no match counted.
    content["state"] = state.model_dump(mode="json")
    for shape in content["shapes"].values():
        shape.setdefault("model.seatInput", False)
        for model in filter(None, (network["model"] for network in shape["networks"])):
            model.setdefault("seatInput", None)
    # The saved `spec` is only the last one applied, so the settings that trained are unknown.
    unknown = {"fromSteps": 0, "toSteps": state.steps, "changes": None}
    content["training"] = [unknown] if state.steps else []


# Format 1 wrote a non-finite sum as null, which fails validation. These functions drop such sums.


def _repair_league(state: Json, has_winner: bool) -> None:
    for by_purpose in state["ledger"].values():
        for summaries in by_purpose.values():
            _repair_summaries(summaries)
    for player in state["frozen"].values():
        _repair_player(player, has_winner)
    for learner in state["learning"].values():
        if learner["evaluation"] and not _repaired_evaluations([learner["evaluation"]]):
            learner["evaluation"] = learner["evaluatedWeights"] = None


def _repair_tournament(content: Json) -> None:
    has_winner = GameDescription.model_validate(content["game"]).has_winner
    for player in content["state"]["players"].values():
        _repair_player(player, has_winner)
        _repair_summaries(summaries := {"own": player["summary"]})
        player["summary"] = summaries.get("own", {})
    for side in content["state"]["sides"].values():
        side["totalReturn"] = side["totalReturn"] or 0


def _repair_segment(segment: Json) -> None:
    for tally in segment["tallies"]:
        tally["returns"] = [total or 0 for total in tally["returns"]]
    for summaries in segment["summaries"].values():
        _repair_summaries(summaries)
    segment["evaluations"] = _repaired_evaluations(segment["evaluations"])
    for row in segment["leaderboard"]:
        row["interval"] = None if None in (row["interval"] or ()) else row["interval"]
    for learner in segment["learners"]:
        learner["figures"] = _without_nulls(learner["figures"])


def _repair_player(player: Json, has_winner: bool) -> None:
    if None in (player["totalReturn"], player["totalSquaredReturn"]):
        # Where nobody wins, the mean return is the player's strength, so it is measured again.
        player["matches"] = player["matches"] if has_winner else 0
        player["totalReturn"] = player["totalSquaredReturn"] = 0


def _repair_summaries(summaries: Json) -> None:
    for name, summary in list(summaries.items()):
        statistics = summary["statistics"].items()
        summary["statistics"] = {key: stat for key, stat in statistics if stat["total"] is not None}
        if summary["totalReturn"] is None:
            del summaries[name]


def _repaired_evaluations(evaluations: list[Json]) -> list[Json]:
    for evaluation in evaluations:
        evaluation["statistics"] = _without_nulls(evaluation["statistics"])
    return [evaluation for evaluation in evaluations if evaluation["meanReturn"] is not None]


def _without_nulls(values: Json) -> Json:
    return {name: value for name, value in values.items() if value is not None}


def upgrade_ratings(state: LeagueState, game: GameSpec, rules: GameRules) -> None:
    """Fits ratings for a league that saved only OpenSkill estimates and the payoff matrix. Fitting
    them to the history would be more exact, but reading it can take minutes."""
    state.rated_under, state.counts = game_version(game), PairCounts()
    if not rules.has_winner:
        return
    frozen, weight = state.frozen, pair_weight(min(len(rules.sides), PLAYERS_IN_A_MATCH))
    met = set()
    for first, row in state.payoffs.pairs.items():
        for second, (_, _, matches) in row.items():
            if first in frozen and second in frozen:
                score = state.payoffs.win_rate(first, second)
                _add_from_both_sides(state.counts, first, second, score, matches, weight)
                met |= {first, second}
    # The payoffs lack retired players, so each keeps its skill gap to the nearest rated player.
    rated = [frozen[name] for name in frozen if name in met] or [frozen[state.anchor]]
    for player in frozen.values():
        if player.matches and player.name not in met and player is not rated[0]:
            nearest = min(rated, key=lambda other: abs(other.skill.mu - player.skill.mu))
            score = win_chance(player.skill, nearest.skill)
            _add_from_both_sides(state.counts, player.name, nearest.name, score, player.matches, 1)
    state.refit(len(rules.sides))


def _add_from_both_sides(
    counts: PairCounts, player: str, opponent: str, score: float, matches: int, weight: float
) -> None:
    """Splits the matches evenly: the payoffs omit sides, but rating matches rotate them evenly."""
    for first, second, win_rate, count in (
        (player, opponent, score, matches - matches // 2),
        (opponent, player, 1 - score, matches // 2),
    ):
        if count:
            counts.add_pair(first, second, win_rate * count, count, weight * count)
