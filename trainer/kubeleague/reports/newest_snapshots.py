"""How a league's newest snapshots do against earlier ones and against the scripted players."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from kubeleague.errors import KubeLeagueError
from kubeleague.evaluation.head_to_head import play_matchups
from kubeleague.evaluation.versus import matchup_of
from kubeleague.games.user_code import Trust
from kubeleague.league.ratings.intervals import wilson_interval
from kubeleague.league.state import FrozenPlayer
from kubeleague.league.tickets import PlayerRef
from kubeleague.reports.answers import MEAN_RETURN, difference
from kubeleague.reports.sections import Section
from kubeleague.reports.tables import TextTable, interval_cell, short_list
from kubeleague.saved.league import SavedLeague
from kubeleague.spec.sections.scripts import MAX_SIMULATIONS, PYTHON
from kubeleague.store.reader import StoreReader

_MAX_PLAYERS, _MAX_EARLIER, _MAX_LISTED = 3, 16, 16
_DEEPER_SEARCH = 4
_FIRST, _EARLIER, _SEARCH = "the first snapshot", "an earlier snapshot", "search"


class Pairing(NamedTuple):
    """A newest snapshot, one of its opponents, and what kind of opponent that is."""

    player: PlayerRef
    opponent: PlayerRef
    kind: str


def main_players(saved: SavedLeague) -> list[str]:
    """The few learning players that a report describes in detail, the strongest first. Exploiters
    are left out, since they are reset on purpose. A population is one player's variants."""
    state, has_winner = saved.state, saved.game.has_winner

    def strength(name: str) -> float:
        newest = state.newest_snapshot(name)
        return newest.strength(has_winner) if newest else -np.inf

    learning = [player for player in saved.spec.learning_players if player.name in state.learning]
    names = [player.name for player in learning if player.role == "main"]
    strongest = sorted(names or state.learning, key=strength, reverse=True)
    return strongest[: 1 if saved.spec.population else _MAX_PLAYERS]


class NewestSnapshots:
    """The results of the main players' newest snapshots: from the store, and from new matches."""

    def __init__(self, saved: SavedLeague) -> None:
        self._saved = saved
        self.counts = saved.state.counts.model_copy(deep=True)
        """The league's results between frozen players, with all that is added here."""

        self._pairings = [*self._choose_pairings()]
        self._new_matches = 0
        self._add_evaluations()

    def play_missing(self, store: StoreReader, matches: int, trust: Trust) -> list[str]:
        """Plays the pairs that have had fewer than `matches`, and returns any warnings."""
        payoffs, warnings, matchups = self.counts.payoffs(), [], {}
        for player, opponent, _ in self._pairings if self._saved.game.has_winner else ():
            script = opponent.script or ""
            if payoffs.matches(player.name, opponent.name) >= matches:
                continue
            if script.startswith(PYTHON) and not trust.allows(script):
                warnings.append(f"Matches against {opponent.name} are missing: add --allow-code.")
            elif matchup := matchup_of(self._saved, player, opponent):
                matchups[player.name, opponent.name] = matchup
        if not matchups:
            return warnings
        try:
            results = play_matchups(self._saved, [*matchups.values()], matches, store.file, trust)
        except KubeLeagueError as error:
            return [f"Matches of the newest snapshots are missing: {error}"]
        for pair, own in zip(matchups, results, strict=True):
            points = (own.score or 0) * own.matches
            self.counts.add_pair(*pair, points, own.matches, own.distinct_matches)
            self._new_matches += own.matches
        return [*dict.fromkeys(warnings)]

    def losses(self) -> Iterator[str]:
        """A sentence for each player that now clearly loses to its own earlier snapshots."""
        winners: dict[str, list[str]] = {}
        for player, opponent, kind in self._pairings:
            score, worth = self.counts.head_to_head(player.name, opponent.name)
            if kind in (_FIRST, _EARLIER) and worth and wilson_interval(score, worth)[1] < 0.5:
                winners.setdefault(player.name, []).append(opponent.name)
        for name, earlier in winners.items():
            yield f"{name} loses more often than it wins against the earlier {short_list(earlier)}."

    def section(self) -> Section:
        pairings = [pairing for pairing in self._pairings if pairing.kind != _SEARCH]
        if not self._saved.game.has_winner:
            note = "The newest snapshot's lead in mean return, on the same sequence of seeds."
            return Section("The newest snapshot", note, self._leads(pairings))
        note = "A win scores 1, and a draw half of that."
        if self._new_matches:
            note += (
                f" {self._new_matches:,} matches were played for this report, and are not rated."
            )
        return Section("The newest snapshot", note, self._scores(pairings))

    def search_section(self) -> Section:
        pairings = [pairing for pairing in self._pairings if pairing.kind == _SEARCH]
        frozen = self._saved.state.frozen
        note = " ".join(
            f"{name} plays with {frozen[name].simulations:,} simulations for each move."
            for name in dict.fromkeys(pairing.player.name for pairing in pairings)
        )
        note += " Here it meets its own network with no search, and with more."
        return Section("Search", note, self._scores(pairings))

    def _scores(self, pairings: Sequence[Pairing]) -> TextTable | None:
        payoffs, rows = self.counts.payoffs(), []
        for player, opponent, kind in pairings:
            score, worth = self.counts.head_to_head(player.name, opponent.name)
            results = ["not played", "", "0"]
            if worth:
                interval = interval_cell(wilson_interval(score, worth), ".2f")
                matches = payoffs.matches(player.name, opponent.name)
                results = [f"{score:.2f}", interval, f"{matches:,.0f}"]
            rows.append([player.name, opponent.name, kind, *results])
        titles = ["Player", "Opponent", "Kind", "Score", "95% interval", "Matches"]
        return TextTable(titles, rows, text_columns=3) if rows else None

    def _leads(self, pairings: Sequence[Pairing]) -> TextTable | None:
        frozen, rows, style = self._saved.state.frozen, [], f"+{MEAN_RETURN.style}"
        for player, opponent, kind in pairings:
            pair = frozen[player.name], frozen[opponent.name]
            if all(own.return_interval for own in pair):
                lead, interval = difference(*pair, has_winner=False)
                results = [format(lead, style), interval_cell(interval, style)]
                rows.append([player.name, opponent.name, kind, *results])
        titles = ["Player", "Compared with", "Kind", "Lead", "95% interval"]
        return TextTable(titles, rows, text_columns=3) if rows else None

    def _choose_pairings(self) -> Iterator[Pairing]:
        saved, state = self._saved, self._saved.state
        newest = {name: own for name in state.learning if (own := state.newest_snapshot(name))}
        subjects = [newest[name] for name in main_players(saved) if name in newest]
        for subject in (own for own in subjects if own.weights):
            snapshots = [own for own in state.frozen.values() if own.origin and own is not subject]
            # A snapshot that is tied to one side cannot meet its own kind, but only other players.
            can_meet_itself = subject.ref.can_meet(subject.ref) or not saved.game.has_winner
            earlier = [own for own in snapshots if own.origin == subject.origin]
            spread = self._spread(subject, earlier if can_meet_itself else snapshots, len(subjects))
            opponents = {}
            for own in spread:
                opponents[own.ref] = _EARLIER if can_meet_itself else "another side's snapshot"
                if can_meet_itself and own is earlier[0]:
                    opponents[own.ref] = _FIRST
            for own in newest.values():
                if own is not subject and own.weights and len(opponents) < 2 * _MAX_EARLIER:
                    opponents[own.ref] = "another player's newest"
            opponents |= dict(self._listed(subject))
            for opponent, kind in opponents.items():
                if subject.ref.can_meet(opponent) or not saved.game.has_winner:
                    yield Pairing(subject.ref, opponent, kind)

    def _spread(
        self, subject: FrozenPlayer, snapshots: Sequence[FrozenPlayer], subjects: int
    ) -> list[FrozenPlayer]:
        """The first and the last of the snapshots that can play, and some evenly between them."""
        if self._saved.game.has_winner:
            snapshots = [own for own in snapshots if own.weights and own.ref.can_meet(subject.ref)]
        count = min(len(snapshots), _MAX_EARLIER // subjects)
        return [snapshots[round(place)] for place in np.linspace(0, len(snapshots) - 1, count)]

    def _listed(self, subject: FrozenPlayer) -> Iterator[tuple[PlayerRef, str]]:
        """The scripted and imported players, and the subject with less and with more search."""
        saved = self._saved
        listed = [own for own in saved.state.pool if not own.origin]
        scripted = [own for own in listed if own.script]
        for own in (*scripted, *[own for own in listed if not own.script][:_MAX_LISTED]):
            yield own.ref, own.kind
        if not saved.game.has_winner:
            return
        for name in saved.spec.evaluation.opponents or ():
            opponent = saved.find(name)
            yield opponent, "scripted" if opponent.script else "imported"
        if simulations := subject.simulations:
            for count in (0, min(_DEEPER_SEARCH * simulations, MAX_SIMULATIONS)):
                yield subject.ref.with_search(count), _SEARCH

    def _add_evaluations(self) -> None:
        """Adds the last evaluation's opponents from outside the pool, if it measured the newest
        snapshot's weights in the game of the rated matches."""
        state, spec = self._saved.state, self._saved.spec.evaluation
        for name, learner in state.learning.items() if not (spec.greedy or spec.params) else ():
            newest = state.newest_snapshot(name)
            if not (newest and learner.evaluation and newest.weights == learner.evaluated_weights):
                continue
            for own in learner.evaluation.opponents if self._saved.game.has_winner else ():
                if not self.counts.head_to_head(newest.name, own.opponent)[1]:
                    matches = own.wins + own.draws + own.timeouts + own.losses
                    points, worth = own.score * matches, own.distinct_matches or matches
                    self.counts.add_pair(newest.name, own.opponent, points, matches, worth)
