"""Asks the controllers of the seats that are about to move for their actions."""

from collections.abc import Callable

from kubeleague.games.description import GameDescription
from kubeleague.games.interface import Game, Indices
from kubeleague.players.controller import PendingActions
from kubeleague.players.remote import NoAnswerError
from kubeleague.runtime.actor.controller_registry import ActiveController, ControllerRegistry
from kubeleague.runtime.messages import TicketFailure
from kubeleague.spec.wire.progress import Activity

Choice = tuple[ActiveController, Indices, PendingActions]
"""A controller, some of its rows, and the actions that it is still computing for them."""


class ActionChooser:
    """Fills `actions`, which the game's next step reads, with one pass for each controller."""

    def __init__(
        self,
        game: Game,
        description: GameDescription,
        controllers: ControllerRegistry,
        slots: int,
        charge: Callable[[Activity], None],
    ) -> None:
        rows = slots * len(description.seats)
        self.actions = [kind.action.zeros(rows) for kind in description.kinds]
        self._game, self._controllers, self._charge = game, controllers, charge

    def start(
        self, movers: Indices, numbers: Indices, *, waits: bool
    ) -> tuple[list[Choice], dict[int, TicketFailure]]:
        """`numbers` are the movers' controllers. Returns the choices that are left to `finish`, and
        the tickets whose remote players did not answer."""
        choices, failures = list[Choice](), {}
        for number, active in self._controllers.active.items():
            if not len(rows := movers[numbers == number]):
                continue
            view = self._game.observe(active.kind, rows)
            view = view if waits else view.copy()  # The game may reuse its arrays.
            self._charge("game")
            try:
                choices.append((active, rows, active.controller.start(rows, view)))
            except NoAnswerError as error:
                ticket_id, player = self._controllers.owner_of(number)
                assert ticket_id is not None
                failures[ticket_id] = TicketFailure(player, str(error))
            if waits:
                self.finish(choices)
            self._charge("inference")
        return choices, failures

    def finish(self, choices: list[Choice]) -> None:
        """Waits for the choices' actions, and empties the list."""
        for active, rows, pending in choices:
            actions = pending()
            active.counts.add(actions)
            for path, chosen in actions.items():
                self.actions[active.kind][path][rows] = chosen
        choices.clear()
