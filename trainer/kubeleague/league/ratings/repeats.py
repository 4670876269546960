"""Handles players that repeat the same match.

Two greedy players play the same match again and again. Its result is one piece of evidence, however
often it is played, and says little about who is the stronger.
"""

from collections import Counter
from dataclasses import dataclass, field, replace

import numpy as np

from kubeleague.league.results import Array, Matches
from kubeleague.league.tickets import Lineup, PlayerRef, Ticket

# Players count as repeating if this share of the pairs of matches in one lineup is identical.
_REPEATING_SHARE, _MIN_IDENTICAL_PAIRS = 0.2, 2
# An opening takes at most half of a match, and a shorter match leaves no room for one.
_LONGEST_OPENING, _MIN_STEPS_FOR_AN_OPENING = 4, 4
_MATCHUPS_REMEMBERED, _MATCHES_REMEMBERED_OF_EACH = 512, 2048


@dataclass
class _MatchupHistory:
    """The matches that one set of players has played, kept to recognise repeats."""

    opening_moves: int | None = None
    """Set once the players are known to repeat themselves."""

    played: dict[tuple[Lineup, int], tuple[int, bytes]] = field(default_factory=dict)
    """By lineup and digest of the moves: how often they were played, and the sides' ranks."""

    matches: Counter[Lineup] = field(default_factory=Counter)
    identical_pairs: int = 0

    @property
    def is_repeating(self) -> bool:
        pairs = sum(count * (count - 1) // 2 for count in self.matches.values())
        return self.identical_pairs >= max(_MIN_IDENTICAL_PAIRS, _REPEATING_SHARE * pairs)


class Repeats:
    """Tells new matches from repeats, and gives players that only repeat random openings.

    It is used for games with a winner. It is not saved, so a restart may count a repeat once more.
    """

    def __init__(self, opening_moves: int) -> None:
        """`opening_moves` is the number of random first steps that the game has anyway."""
        self._opening_moves = opening_moves
        self._matchups: dict[tuple[frozenset[PlayerRef], bool], _MatchupHistory] = {}
        self._chance_decides = False
        """Whether the same moves have had different winners, as they do in a card game."""

        self._short_matches_vary = False
        """Whether the players' moves have varied in matches that are too short for an opening."""

    def with_openings(self, ticket: Ticket) -> Ticket:
        """The ticket with random openings, if its players are known to need them."""
        matchup = self._matchups.get((frozenset(ticket.player_refs), ticket.greedy))
        if matchup is None or ticket.opening_moves is not None or self._chance_decides:
            return ticket
        return replace(ticket, opening_moves=matchup.opening_moves)

    def distinct(self, ticket: Ticket, matches: Matches) -> Array | None:
        """True for each match that is new evidence. None if the matches only repeat each other:
        they then do not count, and the ticket is to be played again with random openings."""
        matchup = self._matchup(ticket)
        is_new = self._remember(matchup, ticket, matches)
        if self._chance_decides:
            return np.ones(len(matches), bool)
        is_short = matches.steps < _MIN_STEPS_FOR_AN_OPENING
        if is_short.all() and len(matchup.played) > len(matchup.matches):
            self._short_matches_vary |= ticket.opening_moves is None
        if ticket.opening_moves is None:
            steps = int(matches.steps.mean())
            length = min(_LONGEST_OPENING, steps // 2)
            has_room = steps >= _MIN_STEPS_FOR_AN_OPENING and length > self._opening_moves
            if matchup.opening_moves is None and has_room and matchup.is_repeating:
                matchup.opening_moves = length
            if matchup.opening_moves is not None:
                return None
        return np.asarray(is_new | (is_short & self._short_matches_vary))

    def _matchup(self, ticket: Ticket) -> _MatchupHistory:
        key = frozenset(ticket.player_refs), ticket.greedy
        # The entry moves to the end, so that the least recently used one is first.
        matchup = self._matchups[key] = self._matchups.pop(key, _MatchupHistory())
        if len(self._matchups) > _MATCHUPS_REMEMBERED:
            del self._matchups[next(iter(self._matchups))]
        return matchup

    def _remember(self, matchup: _MatchupHistory, ticket: Ticket, matches: Matches) -> Array:
        ranks = (matches.scores[:, None, :] > matches.scores[:, :, None]).sum(2)
        room = _MATCHES_REMEMBERED_OF_EACH - len(matchup.played)
        recent: dict[tuple[Lineup, int], tuple[int, bytes]] = {}
        is_new: list[bool] = []
        for number, digest, order in zip(
            matches.numbers.tolist(), matches.digests.tolist(), map(bytes, ranks), strict=True
        ):
            key = ticket.lineups[number % len(ticket.lineups)], digest
            played = matchup.played if key in matchup.played or len(is_new) < room else recent
            count, first_order = played.get(key, (0, order))
            played[key] = count + 1, first_order
            self._chance_decides |= order != first_order
            matchup.matches[key[0]] += 1
            matchup.identical_pairs += count
            is_new.append(not count)
        return np.array(is_new)


def distinct_matches(
    repeats: Repeats, ticket: Ticket, matches: Matches, has_winner: bool
) -> Array | None:
    """Marks the matches that are new evidence. None if they must be played again with openings."""
    return repeats.distinct(ticket, matches) if has_winner else matches.are_distinct(ticket)
