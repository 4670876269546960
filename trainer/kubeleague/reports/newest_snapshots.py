"""How a league's newest snapshots do against earlier ones and against the scripted players."""

from collections.abc import Collection, Iterator, Sequence

from kubeleague.errors import KubeLeagueError
from kubeleague.evaluation.head_to_head import play_matchups
from kubeleague.evaluation.versus import matchup_of
from kubeleague.games.user_code import Trust
from kubeleague.league.ratings.cycles import ClearWin
from kubeleague.league.ratings.intervals import wilson_interval
from kubeleague.league.ratings.leads import lead_in_return
from kubeleague.reports.answers import MEAN_RETURN, in_words
from kubeleague.reports.pairings import OpponentKind, Pairing, choose_pairings
from kubeleague.reports.sections import Section
from kubeleague.reports.tables import TextTable, interval_cell
from kubeleague.saved.league import SavedLeague
from kubeleague.spec.sections.scripts import PYTHON
from kubeleague.store.reader import StoreReader


class NewestSnapshots:
    """The results of the main players' newest snapshots: from the store, and from new matches."""

    def __init__(self, saved: SavedLeague) -> None:
        self._saved, self._pairings = saved, [*choose_pairings(saved)]
        self._new_matches = 0
        self.counts = saved.state.counts.model_copy(deep=True)
        """The league's results between frozen players, with all that is added here."""

        evaluation = saved.spec.evaluation
        if saved.game.has_winner and not (evaluation.greedy or evaluation.params):
            self._add_evaluations()

    def play_missing(self, store: StoreReader, matches: int, trust: Trust) -> list[str]:
        """Plays the pairs that have had fewer than `matches`, and returns any warnings."""
        if not self._saved.game.has_winner:
            return []
        payoffs, warnings, matchups = self.counts.payoffs(), [], {}
        for player, opponent, _ in self._pairings:
            script = opponent.script or ""
            if payoffs.matches(player.name, opponent.name) >= matches:
                continue
            if script.startswith(PYTHON) and not trust.allows(script):
                warnings.append(f"Matches against {opponent.name} are missing: add --allow-code.")
            elif matchup := matchup_of(self._saved, player, opponent):
                matchups[player.name, opponent.name] = matchup
        try:
            results = play_matchups(self._saved, [*matchups.values()], matches, store.file, trust)
        except KubeLeagueError as error:
            return [f"Matches of the newest snapshots are missing: {error}"]
        for pair, result in zip(matchups, results, strict=True):
            points = (result.score or 0) * result.matches
            self.counts.add_pair(*pair, points, result.matches, result.distinct_matches)
            self._new_matches += result.matches
        return [*dict.fromkeys(warnings)]

    def describe_forgetting(self, wins: Collection[ClearWin]) -> Iterator[str]:
        """A sentence for each newest snapshot that clearly loses to earlier ones."""
        pairs, winners = {(win.winner, win.loser) for win in wins}, dict[str, list[str]]()
        for player, opponent, kind in self._pairings:
            is_earlier = kind in (OpponentKind.FIRST, OpponentKind.EARLIER)
            if is_earlier and (opponent.name, player.name) in pairs:
                winners.setdefault(player.name, []).append(opponent.name)
        for name, earlier in winners.items():
            yield f"The newest snapshot, {name}, clearly loses to the earlier {in_words(earlier)}."

    def section(self) -> Section:
        pairings = [pairing for pairing in self._pairings if pairing.kind != OpponentKind.SEARCH]
        if not self._saved.game.has_winner:
            note = "The newest snapshot's lead in mean return."
            return Section("The newest snapshot", note, self._leads(pairings))
        note = "A win scores 1, and a draw half of that."
        if self._new_matches:
            note += f" {self._new_matches:,} matches were played for this report."
        return Section("The newest snapshot", note, self._scores(pairings))

    def search_section(self) -> Section:
        pairings = [pairing for pairing in self._pairings if pairing.kind == OpponentKind.SEARCH]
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
            first, second = frozen[player.name], frozen[opponent.name]
            if first.return_interval and second.return_interval:
                lead, interval = lead_in_return(first, second)
                results = [format(lead, style), interval_cell(interval, style)]
                rows.append([player.name, opponent.name, kind, *results])
        titles = ["Player", "Compared with", "Kind", "Lead", "95% interval"]
        return TextTable(titles, rows, text_columns=3) if rows else None

    def _add_evaluations(self) -> None:
        """Adds the results that the counts lack, from evaluations of the newest snapshots."""
        state = self._saved.state
        for name, learner in state.learning.items():
            newest = state.newest_snapshot(name)
            if not (newest and learner.evaluation and newest.weights == learner.evaluated_weights):
                continue
            for result in learner.evaluation.opponents:
                if not self.counts.head_to_head(newest.name, result.opponent)[1]:
                    matches = result.wins + result.draws + result.timeouts + result.losses
                    points, worth = result.score * matches, result.distinct_matches or matches
                    self.counts.add_pair(newest.name, result.opponent, points, matches, worth)
