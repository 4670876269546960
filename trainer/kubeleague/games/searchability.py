"""Which games can be searched."""

from gymnasium.spaces import Discrete

from kubeleague.games.interface import Game


def why_not_searchable(game: Game) -> str | None:
    """The reason for `cannot_search`, if there is one."""
    if game.hides_information:
        return "it hides information, which a search would see"
    if not all(isinstance(kind.action, Discrete) for kind in game.kinds):
        return "an action in it is not one discrete choice"
    if not game.turn_based:
        return "its seats move at the same time"
    if not game.can_copy:
        return (
            "its matches cannot be copied with new chance; for a PettingZoo or Gymnasium game that "
            "hides nothing, set game.perfectInformation: true, and for a kubeleague.Game, "
            "write `copy`"
        )
    return None


def cannot_search(reason: str) -> str:
    return f"search cannot play this game, since {reason}"
