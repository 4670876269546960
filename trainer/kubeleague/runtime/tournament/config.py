"""A tournament's settings, completed from its game."""

from collections.abc import Iterator
from contextlib import closing
from functools import partial
from typing import Any, Self

from kubeleague.errors import InputError, KubeLeagueError
from kubeleague.games.description import GameDescription, match_patterns
from kubeleague.games.registry import build_game
from kubeleague.games.searchability import why_not_searchable
from kubeleague.games.user_code import Trust
from kubeleague.league.rules import GameRules
from kubeleague.probe.random_play import RandomPlay
from kubeleague.runtime.actor_config import ActorConfig, ScriptUse, check_scripts
from kubeleague.runtime.sides import choose_sides
from kubeleague.runtime.stalls import StallWatch
from kubeleague.runtime.workspace import locate
from kubeleague.saved.league import open_league
from kubeleague.spec.loading.validation import validate
from kubeleague.spec.resources.tournament import EntrantSpec, TournamentSpec
from kubeleague.spec.sections.game import GameSpec
from kubeleague.spec.wire.addresses import keys_of_secret, secret_prefix
from kubeleague.spec.wire.code import Code

# Tickets share no forward passes, so more slots would only take matches from other actors.
_SLOTS = 64


class TournamentConfig(ActorConfig):
    """A Tournament's checked manifest, with its game taken from the manifest or from entrants."""

    name: str
    spec: TournamentSpec

    @classmethod
    def of(
        cls, name: str, spec: TournamentSpec, code: Code, stored: GameSpec | None = None
    ) -> Self:
        """`stored` is the game of a tournament that resumes. Call this inside the `workspace`."""
        game_spec = _game_of(spec, code, stored)
        trust = Trust(spec.code_references, spec.allow_code)
        watch = StallWatch(game_spec.name, spec.actors.stall_seconds)
        with watch, closing(build_game(game_spec, 1, trust)) as game:
            # A store has settled the sides already.
            if not (stored or any(entrant.store for entrant in spec.entrants)):
                play = RandomPlay(game, game_spec, on_step=watch.restart)
                game_spec = choose_sides(game_spec, game, play, None, partial(_allows, spec)).game
            config = cls(
                name=name,
                spec=spec.without_pod_templates(),
                seed=spec.seed,
                game_spec=game_spec,
                game=GameDescription.of(game, game_spec),
                code=code,
                trust=trust,
                slots=spec.actors.matches or min(game.most_slots, _SLOTS),
                stall_seconds=watch.seconds,
                device=spec.actors.device,
                why_not_searchable=why_not_searchable(game),
            )
            check_scripts(game, game_spec, trust, config._scripts())
        size, sides = spec.players_per_match, len(config.game.sides)
        if isinstance(size, int) and size > sides:
            raise InputError(f"spec.playersPerMatch: {game_spec.name} has only {sides} sides")
        return config

    @property
    def rules(self) -> GameRules:
        return GameRules(self.game.sides, self.game.has_winner)

    def path(self, entrant: EntrantSpec) -> str:
        return f"spec.entrants[{self.spec.entrants.index(entrant)}]"

    def sides_of(self, entrant: EntrantSpec) -> list[int]:
        return match_patterns(
            self.game.sides, entrant.sides or ["*"], f"{self.path(entrant)}.sides"
        )

    def check_tokens(self) -> None:
        """Checks that a local run has the remote entrants' tokens. In pods, the kubelet checks."""
        for entrant in self.spec.entrants:
            secret = entrant.remote.secret_name if entrant.remote else None
            if secret and "token" not in keys_of_secret(secret):
                problem = f"off the cluster, put the token in {secret_prefix(secret)}token"
                raise InputError(f"{self.path(entrant)}.remote.secretName: {problem}")

    def _scripts(self) -> Iterator[ScriptUse]:
        for entrant in self.spec.entrants:
            if entrant.scripted:
                seats, path = self.game.seats_of(self.sides_of(entrant)), self.path(entrant)
                yield ScriptUse(entrant.scripted, entrant.params, seats, f"{path}.scripted")


def _allows(spec: TournamentSpec, game: GameDescription) -> bool:
    """Whether the manifest works with these sides. `sides` and `playersPerMatch` need several."""
    shares_sides = isinstance(spec.players_per_match, int)
    return len(game.sides) > 1 or not (shares_sides or any(e.sides for e in spec.entrants))


def _game_of(spec: TournamentSpec, code: Code, stored: GameSpec | None) -> GameSpec:
    """The first entrant store's game, overridden by the manifest. All stores must then agree."""
    given = spec.game.model_dump(mode="json", exclude_unset=True, exclude_none=True)
    first: tuple[str, dict[str, Any]] | None = None
    for index, entrant in enumerate(spec.entrants):
        if not entrant.store:
            continue
        try:
            address = locate(entrant.store, code.folders)
            _, saved = open_league(address, keys_of_secret(entrant.secret_name))
        except KubeLeagueError as error:
            if stored and isinstance(error, InputError):
                continue  # The store may be gone after its players were copied.
            raise type(error)(f"spec.entrants[{index}].store: {error}") from None
        # Random openings are an aid to training, and no rule of the game.
        saved_game = saved.spec.game.model_dump(mode="json", exclude={"opening_moves"})
        fields = _overlaid(saved_game, given)
        other, expected = first = first or (entrant.name, fields)
        whose = "the tournament's is" if "name" in given else f"{other}'s is"
        problem = f"spec.entrants[{index}]: {entrant.name}'s game"
        if saved_game["name"] != expected["name"]:
            raise InputError(f"{problem} is {saved_game['name']}, but {whose} {expected['name']}")
        if fields["params"] != expected["params"]:
            raise InputError(
                f"{problem} has the params {fields['params']}, but {other}'s has "
                f"{expected['params']}; settle that in spec.game.params"
            )
    if first is None and stored:
        first = "", _overlaid(stored.model_dump(mode="json"), given)
    return validate(GameSpec, first[1] if first else given, ["spec", "game"])


def _overlaid(saved_game: dict[str, Any], given: dict[str, Any]) -> dict[str, Any]:
    fixed = given.get("params", {})
    fields = saved_game | given | {"params": saved_game["params"] | fixed}
    return fields | {"drawnParams": [d for d in fields["drawnParams"] if d["name"] not in fixed]}
