"""What a person can do on the page of `play --browser`, and what that page is told."""

import secrets
from collections.abc import Callable
from typing import Any

from kubeleague.data.recorded.replay_file import Replay
from kubeleague.errors import InputError, suggest
from kubeleague.games.searchability import why_not_searchable
from kubeleague.reports.play.boards import Board, board_for
from kubeleague.reports.play.human_match import YOU, HumanGame, HumanMatch, Move
from kubeleague.reports.replays.rendering import picture_data
from kubeleague.spec.sections.players import BEST
from kubeleague.spec.sections.scripts import MAX_SIMULATIONS, SEARCH, split_search


class BrowserSession:
    """A person's present match, which they may replace with a new one."""

    def __init__(
        self,
        setup: HumanGame,
        opponent: str,
        side: str | None,
        seed: int,
        save: Callable[[Replay], str],
    ) -> None:
        """`save` writes a replay on this machine, and returns the file's name."""
        self._setup, self._save, self._board = setup, save, board_for(setup.saved.spec.game)
        self.match = HumanMatch(setup, opponent, side, seed)
        self._opponent, self._simulations = split_search(opponent)
        saved = setup.saved
        learning = [name for name, player in saved.state.learning.items() if player.checkpoint]
        frozen = [p.name for p in reversed(saved.state.pool) if p.weights or p.script]
        names = [self._opponent, *[BEST] * bool(saved.best), *learning, *frozen]
        self._opponents = [*dict.fromkeys(names)]

    def choices(self) -> dict[str, Any]:
        """The values of `play.html`. For each of the `opponents`: whether it has a network."""
        saved = self._setup.saved
        return {
            "title": f"Play in the league {saved.league}",
            "sides": saved.game.sides,
            "opponents": {name: not saved.find(name).script for name in self._opponents},
            "most_simulations": MAX_SIMULATIONS,
            "can_search": not why_not_searchable(self._setup.game),
            "hides_information": self._setup.hides_information,
        }

    def start(self, opponent: str, simulations: int | None, side: str) -> None:
        if opponent not in self._opponents:
            raise InputError(f"opponent: unknown; {suggest(opponent, self._opponents)}")
        name = opponent if simulations is None else f"{opponent}{SEARCH}:{simulations}"
        self.match = HumanMatch(self._setup, name, side, secrets.randbits(30))
        self._opponent, self._simulations = opponent, simulations

    def save(self) -> str:
        """The replay does not go to the page, since its seed and moves hold every secret."""
        return self._save(self.match.replay())

    def state(self) -> dict[str, Any]:
        match, board = self.match, self._board
        legal, moves = match.legal_actions(), match.moves
        if board:
            legal = {action: board.names[action] for action in legal}
        return {
            "side": match.side,
            "opponent": self._opponent,
            "simulations": self._simulations,
            "seat": match.seat_to_move,
            "actions": [{"action": action, "name": name} for action, name in legal.items()],
            "moves": [f"{_mover(move)}: {self._name(move)}" for move in moves],
            "predictions": self._last_predictions(moves),
            "verdict": match.verdict,
            "canTakeBack": match.can_take_back,
        } | ({"board": _board_data(board, moves)} if board else picture_data(match.picture()))

    def _name(self, move: Move) -> str:
        return self._board.names[move.action or 0] if self._board else move.name

    def _last_predictions(self, moves: list[Move]) -> dict[str, Any]:
        """The prediction behind the last move of a trained opponent."""
        for move in reversed(moves):
            if move.prediction:
                shown = move.prediction.model_dump()
                if self._board:
                    for option in shown["options"]:
                        option["name"] = self._board.names[option["choice"]]
                return {_mover(move): shown}
        return {}


def _mover(move: Move) -> str:
    return f"{'You' if move.player == YOU else move.player} ({move.seat})"


def _board_data(board: Board, moves: list[Move]) -> dict[str, Any]:
    stones = board.stones([move.action or 0 for move in moves])
    return {
        "style": board.style,
        "columns": board.columns,
        "names": board.names,
        "cellsOf": board.cells_of,
        "stones": [
            None
            if index is None
            else {
                "isFirst": index % 2 == 0,
                "isYours": moves[index].player == YOU,
                "isLast": index == len(moves) - 1,
            }
            for index in stones
        ],
    }
