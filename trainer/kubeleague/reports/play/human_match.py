"""A person's matches against a league's players, and what the person may see of them."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pprint import pformat

import numpy as np

from kubeleague.data.recorded.replay_file import Prediction, Replay
from kubeleague.errors import InputError, suggest
from kubeleague.evaluation.local_matches import check_playable
from kubeleague.games.interface import ROOT, Array, Game
from kubeleague.games.user_code import Trust
from kubeleague.league.tickets import PlayerRef, Ticket
from kubeleague.probe.hidden_information import may_hide_information
from kubeleague.reports.play.boards import board_for
from kubeleague.reports.replays.recording import replay_of, ticket_for
from kubeleague.reports.replays.seated_players import SeatedPlayers
from kubeleague.reports.replays.single_match import SingleMatch, build_renderable, player_at
from kubeleague.saved.league import SavedLeague
from kubeleague.spec.sections.scripts import RANDOM
from kubeleague.store.reader import StoreReader

# No player of a store can have this name.
YOU = "(you)"


@dataclass(frozen=True)
class HumanGame:
    """A league's game, built for a person to play."""

    game: Game
    store: StoreReader
    saved: SavedLeague
    trust: Trust
    greedy: bool

    hides_information: bool
    """Whether the person sees only what their own seat observes."""


@dataclass(frozen=True)
class Move:
    """One action of a match."""

    seat: str
    player: str
    action: int | None
    """None unless the action is a single number, which a person's always is."""

    name: str
    prediction: Prediction | None = None


@contextmanager
def human_game(
    store: StoreReader,
    saved: SavedLeague,
    modes: Sequence[str],
    trust: Trust,
    *,
    greedy: bool,
    reveal: bool,
) -> Iterator[HumanGame]:
    """Call it inside a `workspace`. `modes` are the render modes to try."""
    spec = saved.spec.game
    check_playable(saved, [], trust)
    with closing(build_renderable(spec, modes, trust)) as game:
        if not game.turn_based:
            raise InputError(f"{spec.name} is not turn-based; watch it with `kubeleague replay`")
        is_open = reveal or board_for(spec) or not may_hide_information(game, saved.game, spec)
        yield HumanGame(game, store, saved, trust, greedy, hides_information=not is_open)


class HumanMatch:
    """One match of a person. Its public methods give nothing that their seat may not know, except
    `replay`. A new match in the same `HumanGame` ends the earlier one, unless it is refused."""

    _match: SingleMatch
    _moves: list[list[Move]]
    """For each step."""

    def __init__(self, setup: HumanGame, opponent: str, side: str | None, seed: int) -> None:
        saved, game = setup.saved, setup.game
        self._setup, self._seed = setup, seed
        self._spec = saved.spec.game.model_copy(update={"opening_moves": 0})
        ticket = _ticket(setup, opponent, side, seed)
        self._lineup = ticket.lineups[0]
        self.side = saved.game.sides[self._lineup.index(YOU)]
        self._own_seats = saved.game.seats_of([self._lineup.index(YOU)])
        for seat in self._own_seats:
            action = saved.game.kinds[game.seats[seat].kind].action
            if action.type != "discrete" or action.shape:
                problem = "a person can give only one choice"
                raise InputError(f"an action of {self._spec.name} is {action}, but {problem}")
        if scripted := [ref for ref in ticket.player_refs if ref.script not in (None, RANDOM)]:
            check_playable(saved, scripted, setup.trust)
        self._players = SeatedPlayers(
            game, saved.game, self._spec, ticket, setup.store.file, setup.trust
        )
        self._restart()

    @property
    def is_over(self) -> bool:
        return self._match.ending is not None

    @property
    def verdict(self) -> str:
        """Who won, and the person's own return. Empty until the match is over."""
        if (ending := self._match.ending) is None:
            return ""
        lineup = zip(self._match.description.sides, self._lineup, strict=True)
        names = {side: "You" if name == YOU else f"{name} ({side})" for side, name in lineup}
        return f"{ending.verdict(names)} Your return is {ending.returns[self.side]:g}."

    @property
    def seat_to_move(self) -> str | None:
        """The person's seat, if it is their turn."""
        return None if (seat := self._own_mover) is None else self._match.game.seats[seat].name

    @property
    def moves(self) -> list[Move]:
        """With hidden information, even the number of the others' moves may be hidden."""
        moves = (move for step in self._moves for move in step)
        return [move for move in moves if move.player == YOU or not self._setup.hides_information]

    @property
    def can_take_back(self) -> bool:
        """Not with hidden information, where the person would keep what the move has revealed."""
        return not self._setup.hides_information and any(move.player == YOU for move in self.moves)

    def legal_actions(self) -> dict[int, str]:
        """The person's actions and their names. Empty if it is not their turn."""
        if (seat := self._own_mover) is None:
            return {}
        game = self._match.game
        space = self._match.description.kinds[kind := game.seats[seat].kind].action
        masks = space.all_legal(1) | game.observe(kind, np.array([seat])).masks
        legal = (np.flatnonzero(masks[ROOT]) + space.starts[0]).tolist()
        return {action: self._match.describe_action(seat, {ROOT: action}) for action in legal}

    def picture(self) -> str | Array | None:
        """The game's own rendering if the person may see it, or else what their seat observes."""
        game = self._match.game
        if not self._setup.hides_information and (rendering := game.render(0)) is not None:
            return rendering
        seat = self._own_seats[0] if self._own_mover is None else self._own_mover
        if (state := game.openspiel_state(0)) is not None:
            if state.get_game().get_type().provides_information_state_string:
                return str(state.information_state_string(seat))
            if state.get_game().get_type().provides_observation_string:
                return str(state.observation_string(seat))
        if self._own_mover is None:  # Many games give a seat an observation only at its turn.
            return None
        space = self._match.description.kinds[kind := game.seats[seat].kind].observation
        observation = space.json_at(game.observe(kind, np.array([seat])).observations, 0)
        return pformat(observation, compact=True, sort_dicts=False)

    def play(self, action: int) -> None:
        if action not in (legal := self.legal_actions()):
            raise InputError(f"{action} is not a legal move now")
        seat = self.seat_to_move
        assert seat is not None
        self._match.advance({seat: {ROOT: action}})
        self._moves.append([Move(seat, YOU, action, legal[action])])

    def let_others_move(self) -> None:
        """Plays until it is the person's turn, or the match is over."""
        match = self._match
        while not match.ending and self._own_mover is None:
            step, predictions = self._players.choose(match)
            moves = []
            for index in match.movers:
                seat = match.description.seats[index]
                player, action = player_at(seat, self._lineup), step[seat.name]
                number = action[ROOT] if isinstance(action.get(ROOT), int) else None
                name = match.describe_action(index, action)
                moves.append(Move(seat.name, player, number, name, predictions.get(seat.name)))
            match.advance(step)
            self._moves.append(moves)

    def take_back(self) -> None:
        """Goes back to before the person's last move, by playing the earlier steps again."""
        if not self.can_take_back:
            raise InputError("there is no move that you may take back")
        steps, moves = self._match.steps, self._moves
        last = max(n for n, step in enumerate(moves) if any(move.player == YOU for move in step))
        self._restart()
        for step in steps[:last]:
            self._players.remind(self._match)
            self._match.advance(step)
        self._moves = moves[:last]

    def replay(self) -> Replay:
        if not self.is_over:
            raise InputError("a replay needs a match that is over")
        predictions = [{m.seat: m.prediction for m in step if m.prediction} for step in self._moves]
        return replay_of(self._match, self._lineup, predictions)

    @property
    def _own_mover(self) -> int | None:
        return next((seat for seat in self._match.movers if seat in self._own_seats), None)

    def _restart(self) -> None:
        self._match = SingleMatch(self._setup.game, self._setup.saved.game, self._spec, self._seed)
        self._moves = []
        self._players.begin(self._match)


def _ticket(setup: HumanGame, opponent: str, side: str | None, seed: int) -> Ticket:
    saved, sides = setup.saved, setup.saved.game.sides
    rival = saved.find(opponent)
    if side is not None and side not in sides:
        raise InputError(f"side: there is no side {side!r}; {suggest(side, sides)}")
    # The default is the first side, unless that is the only side that the opponent can take.
    own_side = sides.index(side) if side else int(rival.sides == (0,) and len(sides) > 1)
    # Every seat of a ticket needs a controller. The person's is never asked.
    you = PlayerRef(YOU, script=RANDOM, sides=(own_side,))
    players = [you, rival, *saved.state.listed, PlayerRef(RANDOM, script=RANDOM)]
    seating = [next(p for p in players if p.can_take(index)) for index in range(len(sides))]
    if len(sides) > 1 and rival not in seating:
        raise InputError(f"side: {opponent} can take no other side than {sides[own_side]}")
    return ticket_for(saved, seating, seed, setup.greedy)
