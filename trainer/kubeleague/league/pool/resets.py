import numpy as np

from kubeleague.league.matchmaking.opponent_view import OpponentView
from kubeleague.spec.resources.league import LeagueSpec
from kubeleague.spec.sections.players import PlayerSpec


class Resets:
    """Decides whether a learning player is reset after a snapshot, and to which weights.

    If the player may be reset to a main player, its snapshot waits until that main player has
    saved. The last checkpoint may be half a minute old, or hold the random first weights.
    """

    def __init__(self, spec: LeagueSpec) -> None:
        self._mains = [player for player in spec.learning_players if player.role == "main"]
        self._cloner_for = spec.cloner_for
        self._awaited: dict[str, set[str]] = {}

    def prepare(self, player: PlayerSpec) -> bool:
        """Called when the player's snapshot is due. True once the main players have saved."""
        return not self._awaited.setdefault(player.name, set(self._sources(player)))

    def awaits_checkpoint_of(self, main: str) -> bool:
        return any(main in awaited for awaited in self._awaited.values())

    def record_checkpoint(self, main: str) -> None:
        for awaited in self._awaited.values():
            awaited.discard(main)

    def draw(self, view: OpponentView, random: np.random.Generator) -> str | None:
        """The weights to reset the player to, or None if it is not reset."""
        player = view.spec
        self._awaited.pop(player.name, None)
        if random.random() >= player.reset_chance:
            return None
        if view.learner.clone and player.reset.to is None:
            return view.learner.clone.weights
        choices = self._earlier(view) if player.reset_target == "earlier" else []
        checkpoints = (view.state.learning[main].checkpoint for main in self._sources(player))
        choices = choices or [checkpoint.weights for checkpoint in checkpoints if checkpoint]
        return choices[random.integers(len(choices))] if choices else view.learner.start

    def _sources(self, player: PlayerSpec) -> list[str]:
        goes_to_a_clone = player.reset.to is None and self._cloner_for(player)
        if not player.reset_chance or player.reset_target == "start" or goes_to_a_clone:
            return []
        return [m.name for m in self._mains if m is not player and player.shape == m.shape]

    def _earlier(self, view: OpponentView) -> list[str | None]:
        reset, payoffs, suitable = view.spec.reset, view.state.payoffs, []
        mains = [main.name for main in self._mains if main is not view.spec]
        for snapshot in view.snapshots_of([view.ref]):
            met = [main for main in mains if payoffs.matches(snapshot.name, main)]
            rates = [payoffs.win_rate(snapshot.name, main) for main in met]
            if rates and reset.min_win_rate <= np.mean(rates) <= reset.max_win_rate:
                suitable.append(snapshot.weights)
        return suitable
