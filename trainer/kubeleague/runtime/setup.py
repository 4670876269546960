"""What every part of a running league is told."""

from contextlib import closing
from typing import Self

from kubeleague.errors import InputError
from kubeleague.games.description import GameDescription
from kubeleague.games.registry import build_game
from kubeleague.league.plan import LeaguePlan
from kubeleague.league.state import LeagueState
from kubeleague.policies.scripted import check_script
from kubeleague.spec.base import Data
from kubeleague.spec.league import LeagueSpec
from kubeleague.spec.players import PpoSpec, is_scripted

_SAMPLES_PER_ACTOR = 8192
_MOST_SEATS_AT_ONCE = 1024
_MOST_MATCHES_AT_ONCE = 512
# Fewer ticks in a batch would cut the advantage traces too short.
_LEAST_TICKS_PER_BATCH = 16


def batch_size(ppo: PpoSpec, actors: int) -> int:
    return ppo.batch_size or _SAMPLES_PER_ACTOR * actors


class Setup(Data):
    league: str
    spec: LeagueSpec
    game: GameDescription

    @classmethod
    def of(cls, league: str, spec: LeagueSpec) -> Self:
        """Build the game once, and refuse what the manifest asks of it but it cannot do."""
        with closing(build_game(spec.game, slots=1)) as game:
            description = GameDescription.of(game)
            for index, player in enumerate(spec.players):
                if player.scripted:
                    check_script(player.scripted, game, f"spec.players[{index}].scripted")
            for index, opponent in enumerate(spec.evaluation.opponents or []):
                if is_scripted(opponent):
                    check_script(opponent, game, f"spec.evaluation.opponents[{index}]")
        if spec.stop.win_rate is not None and not description.has_winner:
            raise InputError(f"spec.stop.winRate: nobody wins {spec.game.name}; use meanReturn")
        return cls(league=league, spec=spec, game=description)

    @property
    def slots(self) -> int:
        """How many matches an actor plays at once."""
        smallest_batch = min(batch_size(player.ppo, 1) for player in self.spec.learning_players)
        fitting = min(
            _MOST_MATCHES_AT_ONCE,
            _MOST_SEATS_AT_ONCE // len(self.game.seats),
            smallest_batch // _LEAST_TICKS_PER_BATCH,
        )
        return self.spec.actors.matches or max(1, fitting)

    def plan(self, state: LeagueState) -> LeaguePlan:
        ticket_size = max(1, self.slots // 2)
        return LeaguePlan(self.spec, state, len(self.game.sides), self.game.has_winner, ticket_size)
