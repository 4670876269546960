"""Keeps the cost of tickets level as a league grows, by making them larger."""

# A ticket costs the coordinator a draw. With few actors it is never busy, whatever their pace.
_MOST_TICKETS_PER_SECOND, _ACTORS_PER_FACTOR = 30, 4
_HEADROOM = 3
# A ticket from a large pool costs its actor a load of weights. That shows only in a fast game,
# which is one that plays many matches at once.
_PLAYERS_PER_FACTOR, _MOST_FOR_THE_POOL, _TICKET_OF_A_FAST_GAME = 128, 8, 256


class TicketSize:
    def __init__(self, min_size: int) -> None:
        self.min_size = min_size
        self.crowd = 1
        """Rating matches are fewer by this factor, since one core must rate them all."""

    def pace(self, actors: int, played: float, possible: float) -> None:
        """The matches a second that the actors play, and that they could if they never waited."""
        # It may be the tickets that they wait for, so leave them room to speed up.
        matches_per_second = min(possible, _HEADROOM * played)
        needed = matches_per_second / self.min_size / _MOST_TICKETS_PER_SECOND
        self.crowd = max(1, min(round(needed), actors // _ACTORS_PER_FACTOR))

    def factor(self, players: int) -> int:
        if self.min_size < _TICKET_OF_A_FAST_GAME:
            return self.crowd
        return max(self.crowd, min(players // _PLAYERS_PER_FACTOR, _MOST_FOR_THE_POOL))
