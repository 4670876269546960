"""Runs a trained player in the user's own program."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from kubeleague.errors import InputError
from kubeleague.games.adapters.openspiel_loading import OPENSPIEL
from kubeleague.games.interface import ROOT, Array
from kubeleague.networks.weights import Networks
from kubeleague.players.batches import parse_batch
from kubeleague.players.inference import (
    choose_actions,
    describe_answers,
    evaluate_queries,
    parse_query,
)
from kubeleague.spec.sections.game import GameSpec
from kubeleague.spec.sections.scripts import SEARCH_NEEDS_A_GAME


@dataclass(frozen=True)
class PolicyOutput:
    """What `Policy.evaluate` returns. Each array has a row for each observation. The first four
    fields are nested like the action, and are None for a part that they do not apply to."""

    actions: Any
    probabilities: Any = None
    mean: Any = None
    std: Any = None

    value: Array | None = None
    """The discounted return that the seat expects. None if the player has learnt no values."""

    state: Array | None = None


class Policy:
    """A trained player that chooses actions in your own program. `kubeleague.load` returns one."""

    def __init__(
        self,
        networks: Networks,
        game: GameSpec,
        search: Callable[[Any], int] | None = None,
        must_search: bool = False,
    ) -> None:
        """`search` chooses the action in an OpenSpiel state. With `must_search`, the player was
        named with `+search`, and so the bare network must not stand in for it."""
        self._networks, self._game = networks, game
        self._search, self._must_search = search, must_search

    def act(
        self,
        observation: Any,
        mask: Any = None,
        seat: int | str | None = None,
        state: Any = None,
        greedy: bool = False,
    ) -> tuple[Any, Any]:
        """Choose an action for one observation, and return `(action, state)`.

        - `mask` is true for each legal action. Default: the mask inside the observation, if any.
        - `seat` is the name or index of the seat that acts. It is required if the player has
          several networks, or if its network takes the seat as an input.
        - `state` is a recurrent model's memory. Pass None at the start of a match, and after that
          the state from the same seat's previous call. A model without memory returns None.
        - `greedy` takes the most likely action. Otherwise the action is sampled, and
          `torch.manual_seed` makes the sampling repeatable.
        """
        self._refuse_if_it_must_search("act")
        query = parse_query(self._networks, observation, mask, seat, state)
        (parameters, _, states), network = evaluate_queries([query]), query.network
        action = network.architecture.action.value_at(
            choose_actions(network, parameters, greedy), 0
        )
        return action, None if states is None else states[0]

    def evaluate(
        self,
        observations: Any,
        masks: Any = None,
        seat: Any = None,
        state: Any = None,
        greedy: bool = False,
    ) -> PolicyOutput:
        """Run the player on a batch, and return its actions, probabilities and values.

        The arguments are those of `act`, with one entry for each row: a list, an array, or arrays
        that are nested like the space. `seat` may also be one seat for all rows.
        """
        self._refuse_if_it_must_search("evaluate")
        queries = parse_batch(self._networks, observations, masks, seat, state)
        (parameters, values, states), network = evaluate_queries(queries), queries[0].network
        space, described = (
            network.architecture.action,
            describe_answers(network, parameters, greedy),
        )
        fields = {name: space.nest(tree) for name, tree in described.items()}
        return PolicyOutput(fields.pop("action"), value=values, state=states, **fields)

    def as_openspiel(self) -> Any:
        """Return this player as an `open_spiel.python.policy.Policy`.

        The league's game must be an `openspiel:` game, and the model must have no memory. A
        player that searches does so from the given state, and gives its move the probability 1.
        """
        if not self._game.name.startswith(OPENSPIEL):
            raise InputError(f"{self._game.name} is not an {OPENSPIEL} game")
        if any(network.memory for network in self._networks):
            problem = "an OpenSpiel policy sees one state at a time, but this one has memory"
            raise InputError(problem)
        # OpenSpiel's Python package is slow to import, and few callers need it.
        from kubeleague.players.openspiel_policy import OpenSpielPolicy

        return OpenSpielPolicy(self._game, self._probabilities, self._search)

    def _refuse_if_it_must_search(self, method: str) -> None:
        if self._must_search:
            remedy = "load the player without +search"
            remedy += ", or use as_openspiel()" if self._game.name.startswith(OPENSPIEL) else ""
            raise InputError(f"{method}: {SEARCH_NEEDS_A_GAME}; {remedy}")

    def _probabilities(self, observation: Array, mask: Array, seat: int) -> Array:
        query = parse_query(self._networks, observation, mask, seat, None)
        return evaluate_queries([query]).parameters[ROOT][0, 0].double().softmax(0).numpy()
