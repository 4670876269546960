# Each ticket costs the coordinator a draw of opponents. A few actors never overload it.
_MAX_TICKETS_PER_SECOND, _ACTORS_PER_FACTOR = 30, 4
_HEADROOM = 3
# A ticket from a large pool makes its actor load new weights. That cost matters only in a fast
# game, which is one that plays many matches at once.
_PLAYERS_PER_FACTOR, _MAX_FOR_THE_POOL, _TICKET_OF_A_FAST_GAME = 128, 8, 256


class TicketSizer:
    """Puts more matches on each ticket as actors and pool grow, to bound the cost of tickets."""

    def __init__(self, min_size: int) -> None:
        self.min_size = min_size
        self.load_factor = 1
        """Tickets are larger and rating matches fewer by this factor, as one core handles all."""

    def record_throughput(self, actors: int, played: float, possible: float) -> None:
        """Takes the matches per second that the actors play, and could if they never waited."""
        # The actors may be waiting for tickets, so leave them room to speed up.
        matches_per_second = min(possible, _HEADROOM * played)
        needed = matches_per_second / self.min_size / _MAX_TICKETS_PER_SECOND
        self.load_factor = max(1, min(round(needed), actors // _ACTORS_PER_FACTOR))

    def factor(self, players: int) -> int:
        if self.min_size < _TICKET_OF_A_FAST_GAME:
            return self.load_factor
        return max(self.load_factor, min(players // _PLAYERS_PER_FACTOR, _MAX_FOR_THE_POOL))
