"""Starts a league as a copy of the one that its manifest's `fork` names."""

import functools
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from kubeleague.errors import InputError
from kubeleague.league.state import Checkpoint
from kubeleague.networks.wider_architecture import check_extends
from kubeleague.runtime.coordinator.resuming import resume_under
from kubeleague.runtime.fork_source import open_fork_source
from kubeleague.runtime.league_config import LeagueConfig
from kubeleague.runtime.workspace import workspace
from kubeleague.saved.league import SavedLeague
from kubeleague.saved.upgrade import upgraded_training_state
from kubeleague.store.writer import StoreWriter

PutFile = Callable[[bytes], str]

_GAME_FIELDS_OF_A_FORK = "name", "params", "max_entities"


def forked_league(config: LeagueConfig, store: StoreWriter | None) -> SavedLeague | None:
    """The source of the manifest's `fork`, if any, as a league of this manifest's game.

    Its files are copied into `store`. Without a store this only checks that the fork can be made,
    and the result names files that do not exist.
    """
    if config.spec.fork is None:
        return None
    with workspace(config.code):
        fork = _Fork(config)
        if store is None:
            fork.convert_players(lambda _: "a trial", with_snapshots=False)
        else:
            fork.convert_players(store.add_weights, with_snapshots=True)
            for _, data in fork.source.history(fork.league.history):
                store.add_history(data)
    return fork.league


class _Fork:
    """A copy of the source league's state, whose files are still those of the source."""

    def __init__(self, config: LeagueConfig) -> None:
        assert config.spec.fork is not None
        self._config = config
        self.source, saved = open_fork_source(config.spec.fork, config.code)
        with _blaming_the_fork():
            _check_game(saved, config)
        _check_stop(saved, config)
        may_differ = {name: getattr(config.spec.game, name) for name in _GAME_FIELDS_OF_A_FORK}
        game = saved.spec.game.model_copy(update=may_differ)
        changes = {
            "league": config.league,
            "spec": saved.spec.model_copy(update={"game": game}),
            "game": config.game,
            "forked_from": config.spec.fork.source,
        }
        self.league = resume_under(config, saved.model_copy(update=changes), config.spec.fork.store)
        self.league.state.stopped = None
        for player in self.league.state.learning.values():
            player.evaluation = player.evaluated_weights = None

    def convert_players(self, put: PutFile, *, with_snapshots: bool) -> None:
        from kubeleague.runtime.coordinator.weights_widener import WeightsWidener  # It needs torch.

        widener, state, read = WeightsWidener(self._config), self.league.state, self.source.file

        @functools.cache
        def convert(file: str, *, is_frozen: bool = False) -> str:
            return put(widener.weights(read(file), is_frozen=is_frozen))

        with _blaming_the_fork():
            for frozen in state.frozen.values():
                if frozen.weights and (with_snapshots or not frozen.origin):
                    frozen.weights = convert(frozen.weights, is_frozen=True)
            for player in state.learning.values():
                player.start = player.start and convert(player.start)
                if player.clone:
                    player.clone.weights = convert(player.clone.weights)
                if old := player.checkpoint:
                    training = upgraded_training_state(read(old.training)) if old.training else None
                    training = training and widener.training(player, read(old.weights), training)
                    player.checkpoint = Checkpoint(
                        weights=convert(old.weights),
                        training=put(training) if training else None,
                        best=old.best and convert(old.best, is_frozen=True),
                    )


@contextmanager
def _blaming_the_fork() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"spec.fork: {error}") from None


def _check_game(saved: SavedLeague, config: LeagueConfig) -> None:
    old, new = saved.game, config.game
    for what, before, now in (
        ("seats", [seat.name for seat in old.seats], [seat.name for seat in new.seats]),
        ("sides", old.sides, new.sides),
        ("seats' sides", [seat.side for seat in old.seats], [seat.side for seat in new.seats]),
        ("seats' kinds", [seat.kind for seat in old.seats], [seat.kind for seat in new.seats]),
    ):
        if before != now:
            raise InputError(f"the game's {what} were {before}, and are now {now}; keep them")
    if old.has_winner != new.has_winner:
        raise InputError("only one of the two games has a winner; see spec.game.outcome")
    for old_kind, kind in zip(old.kinds, new.kinds, strict=True):
        was, seen = (each.observation.with_max_entities(1) for each in (old_kind, kind))
        check_extends(was, seen, "observation")
        check_extends(old_kind.action, kind.action, "action")


def _check_stop(saved: SavedLeague, config: LeagueConfig) -> None:
    """A fork that is finished before its first step is surely not what the user wants."""
    state, stop = saved.state, config.spec.stop
    for field, reached, limit in (
        ("steps", state.steps, stop.steps),
        ("matches", state.matches, stop.matches),
        ("seconds", round(state.seconds), stop.seconds),
        ("poolSize", len(state.pool), stop.pool_size),
    ):
        if limit and reached >= limit:
            problem = f"a fork counts on from its source, which has reached {reached:,}"
            raise InputError(f"spec.stop.{field}: {problem}; give more than that")
