"""Turns a controller's predictions into the short form that replays and pages show."""

from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

import numpy as np

from kubeleague.data.recorded.replay_file import Option, Prediction
from kubeleague.games.interface import Array
from kubeleague.players.controller import Predictions
from kubeleague.reports.replays.single_match import SingleMatch

# All cells of tic-tac-toe fit. Chess would otherwise add dozens of choices to every step.
_MAX_OPTIONS_OF_A_CHOICE, _MAX_OPTIONS, _MAX_SPREADS = 9, 24, 8


def prediction_of(
    match: SingleMatch, seat: int, action: Mapping[str, Any], predictions: Predictions, row: int
) -> Prediction:
    """Call it before the step is played. `row` is the seat's row in the predictions."""
    policy, values = predictions
    options = (
        option
        for path, probabilities in policy.get("probabilities", {}).items()
        for option in _options(match, seat, path, action[path], probabilities[row])
    )
    spreads = (
        (f"{path or 'action'}[{index}]", (_rounded(mean), _rounded(std)))
        for path, means in policy.get("mean", {}).items()
        for index, (mean, std) in enumerate(
            zip(means[row].ravel(), policy["std"][path][row].ravel(), strict=True)
        )
    )
    return Prediction(
        value=None if values is None else _rounded(values[row]),
        options=[*islice(options, _MAX_OPTIONS)],
        spreads=dict(islice(spreads, _MAX_SPREADS)),
    )


def _options(
    match: SingleMatch, seat: int, path: str, action: Any, probabilities: Array
) -> Iterator[Option]:
    """The chosen option and the likeliest others, for each element of one discrete action."""
    leaf = match.description.kinds[match.game.seats[seat].kind].action.leaves[path]
    by_element = np.split(probabilities, np.cumsum(leaf.sizes)[:-1])
    for element, (chances, start) in enumerate(zip(by_element, leaf.starts, strict=True)):
        chosen = int(np.ravel(action)[element]) - start
        likeliest = np.argsort(-chances, kind="stable")[: np.count_nonzero(chances)].tolist()
        shown = [*dict.fromkeys([chosen, *likeliest])][:_MAX_OPTIONS_OF_A_CHOICE]
        for index in sorted(shown):
            choice = index + start
            if len(leaf.sizes) > 1:
                name = f"{path or 'action'}[{element}]={choice}"
            else:
                name = match.describe_action(seat, {path: choice})
            probability = round(float(chances[index]), 3)
            yield Option(
                name=name, choice=choice, probability=probability, is_chosen=index == chosen
            )


def _rounded(value: float) -> float:
    return float(f"{value:.4g}")
