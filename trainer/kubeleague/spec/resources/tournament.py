from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, WithJsonSchema, model_validator

from kubeleague.spec.base import (
    KEYED_BY_NAME,
    LARGEST_INTEGER,
    Count,
    FieldError,
    FreeForm,
    Section,
    ShortText,
    refuse_duplicates,
)
from kubeleague.spec.redaction import Location
from kubeleague.spec.resources.league import Metadata
from kubeleague.spec.sections.game import GameSpec
from kubeleague.spec.sections.model import ModelSpec
from kubeleague.spec.sections.placement import RunSpec
from kubeleague.spec.sections.scripts import REMOTE, Script

ALL = "all"
MATCHES_PER_PLAYER = 400
TOO_FEW_ENTRANTS = "entrants"
"""The stop reason of a tournament whose players can no longer make up a match."""

ENTRANT_KINDS = ("store", "weights", "scripted", "remote")
# The kinds of entrant that read each field.
READ_BY = {
    "players": ("store", "weights"),
    "watch": ("store", "weights"),
    "secret_name": ("store", "weights"),
    "model": ("weights",),
    "params": ("scripted",),
    "anchor": ("scripted", "remote"),
}


def _check_players_per_match(size: Any) -> Any:
    if size != ALL and not (type(size) is int and size >= 2):
        raise ValueError(f"should be a number from 2 on, or `{ALL}`; got {size!r}")
    return size


_INT_OR_STRING = WithJsonSchema({"x-kubernetes-int-or-string": True})
PlayersPerMatch = Annotated[Any, AfterValidator(_check_players_per_match), _INT_OR_STRING]


class RemoteSpec(Section):
    """A policy that is served over HTTP, by `kubeleague serve` or by a server of your own."""

    url: str = Field(pattern=r"^https?://[^\s@?#/]+(/[^\s?#]*)?$", max_length=1024)
    """The server's URL, without `/act` and without a password."""

    secret_name: ShortText | None = None
    """A Secret whose key `token` is sent as a bearer token."""

    timeout_seconds: float = Field(10, gt=0, le=3600)
    """The timeout for each of the server's answers."""


class EntrantSpec(Section):
    """A source of one or more players: one of `store`, `weights`, `scripted` and `remote`."""

    name: str = Field(pattern=r"^[A-Za-z][A-Za-z0-9_:.-]*$", max_length=100)
    """The player's name. The players of a store or a folder are named NAME/PLAYER."""

    store: Location | None = None
    """A league's store: a folder (relative to the manifest), a bucket's URL or `league/NAME`."""

    weights: Location | None = None
    """A folder of `.safetensors` files, or a bucket's prefix. Each file is a player."""

    players: list[ShortText] | None = Field(None, min_length=1, max_length=1024)
    """Which players to enter, with wildcards as in `main@*`. `main` and `best` keep the weights
    that they have when first seen. Default: every frozen player with weights, or every file."""

    watch: bool = False
    """Whether to watch for new players: in a store until its league ends, in a folder always."""

    secret_name: ShortText | None = None
    """A Secret with the bucket's keys. Default: the keys of `spec.store`."""

    model: ModelSpec | None = Field(
        None,
        description="The model, as in a League, of weights files that KubeLeague did not write.",
    )

    scripted: Script | None = None
    """A scripted player: `random`, `constant:ACTION`, `mcts:N`, `python:MODULE:CLASS`, or one that
    the game provides."""

    params: FreeForm = Field(default_factory=dict)
    """Parameters for the script."""

    remote: RemoteSpec | None = None

    sides: list[ShortText] | None = Field(None, min_length=1, max_length=1024)
    """The sides that the entrant may play, with wildcards. Default: all that it can play."""

    anchor: bool = False
    """Whether this player's rating is fixed at 1500. Default: the anchor is `random` if it plays,
    and otherwise the mean of all players."""

    @property
    def script(self) -> str | None:
        return f"{REMOTE}{self.remote.url}" if self.remote else self.scripted

    @model_validator(mode="after")
    def _is_of_one_kind(self) -> Self:
        kinds = [kind for kind in ENTRANT_KINDS if getattr(self, kind)]
        if len(kinds) != 1:
            raise ValueError("give one of store, weights, scripted and remote")
        for field, readers in READ_BY.items():
            if getattr(self, field) and kinds[0] not in readers:
                alias = type(self).model_fields[field].alias or field
                raise FieldError(alias, problem=f"this needs {' or '.join(readers)}")
        return self


class TournamentGameSpec(GameSpec):
    """The game, with the same fields as in a League. They override the fields saved in the
    entrants' stores, and `params` does so key by key."""

    name: ShortText | None = None  # type: ignore[assignment]
    """The game's name, as in a League. It is required if no entrant is a store."""


class TournamentStopSpec(Section):
    """When the tournament ends: at the first condition that is met."""

    matches: Count | None = None
    """Stop after this many matches, not counting voided ones."""

    seconds: float | None = Field(None, gt=0)
    """Stop after this much time, summed over all runs."""


class TournamentSpec(RunSpec):
    """A Tournament's `spec`: the players, how they are paired and where the matches run."""

    seed: int = Field(0, ge=0, le=LARGEST_INTEGER)
    """The seed of the pairings and of every match."""

    game: TournamentGameSpec = Field(default_factory=TournamentGameSpec)

    entrants: list[EntrantSpec] = Field(
        min_length=1, max_length=256, json_schema_extra=KEYED_BY_NAME
    )
    """The sources of the players. Each entrant provides one or more players."""

    schedule: Literal["roundRobin", "adaptive"] = "roundRobin"
    """How players are paired. In `roundRobin`, all pairs meet equally often. `adaptive` picks the
    matches that most reduce the uncertainty about the ranking."""

    players_per_match: PlayersPerMatch | None = None
    """How many players share a match's sides: a number, or `all`. Default: up to 4."""

    matches_per_player: Count | None = None
    """Play pauses once every player has had this many matches. Default: no limit if `stop` is given
    and no entrant has `watch: true`. Otherwise 400, and a round robin goes on until all pairs have
    met."""

    greedy: bool = False
    """Whether players take their most likely action instead of sampling one."""

    allow_code: bool = False
    """Whether the game and model modules that the entrants' stores name may be imported."""

    stop: TournamentStopSpec = Field(default_factory=TournamentStopSpec)

    @property
    def quota(self) -> int | None:
        """The number of matches that each player should play, or None for no limit."""
        watches = any(entrant.watch for entrant in self.entrants)
        is_open = (self.stop.matches or self.stop.seconds) and not watches
        return self.matches_per_player or (None if is_open else MATCHES_PER_PLAYER)

    @property
    def sources(self) -> list[tuple[str | None, str | None]]:
        return [(entrant.store, entrant.secret_name) for entrant in self.entrants]

    @property
    def actor_secrets(self) -> list[str]:
        remotes = filter(None, (entrant.remote for entrant in self.entrants))
        return sorted({remote.secret_name for remote in remotes if remote.secret_name})

    @property
    def code_references(self) -> frozenset[str]:
        names = [self.game.name, *(entry.scripted for entry in self.game.scripted_seats)]
        for entrant in self.entrants:
            names += [entrant.script, entrant.model.type if entrant.model else None]
        return frozenset(name for name in names if name)

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        refuse_duplicates(self.entrants, "entrant", "entrants")
        anchors = [index for index, entrant in enumerate(self.entrants) if entrant.anchor]
        if len(anchors) > 1:
            raise FieldError("entrants", anchors[1], "anchor", problem="there can be only one")
        if not self.game.name and not any(entrant.store for entrant in self.entrants):
            raise FieldError("game", "name", problem="this is needed, since no entrant is a store")
        return self


class Tournament(Section):
    """Matches among frozen players from any source, which rate them all on one scale."""

    api_version: Literal["kubeleague.dev/v1alpha1"]
    kind: Literal["Tournament"]
    metadata: Metadata
    spec: TournamentSpec
