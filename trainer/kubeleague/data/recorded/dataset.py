from collections.abc import Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass

from kubeleague.data.recorded.decisions import Decisions
from kubeleague.data.recorded.files import NPZ, DataFile, find_files, mounted_claim
from kubeleague.data.recorded.minari_dataset import read_minari
from kubeleague.data.recorded.npz import read_npz
from kubeleague.data.recorded.replay_decisions import ReplayDecisions
from kubeleague.data.recorded.replay_file import parse_replay
from kubeleague.data.recorded.validation import checked_samples
from kubeleague.data.samples import Columns
from kubeleague.errors import InputError, KubeLeagueError
from kubeleague.games.registry import build_game
from kubeleague.games.user_code import Trust
from kubeleague.networks.architecture import Architecture
from kubeleague.spec.algorithms.imitation import MINARI, ImitationSpec
from kubeleague.spec.sections.game import GameSpec


@dataclass(frozen=True)
class Dataset:
    """A player's `imitation.data`. Each iteration is one pass, which yields checked samples by the
    number of their network, a few at a time."""

    spec: ImitationSpec
    path: str
    """The place of `data` in the manifest, for error messages."""

    folders: list[str]
    game: GameSpec
    trust: Trust
    architecture: Architecture
    discount: float

    def __iter__(self) -> Iterator[dict[int, Columns]]:
        without_data = dict(enumerate(self.architecture.networks))
        try:
            for decisions in self._decisions():
                samples = checked_samples(decisions, self.architecture)
                without_data = {n: each for n, each in without_data.items() if n not in samples}
                yield samples
            for network in without_data.values():
                seats = ", ".join(self.architecture.seat_names[seat] for seat in network.seats)
                of = f" by {' or '.join(self.spec.players)}" if self.spec.players else ""
                raise InputError(f"{self.spec.data} holds no decision{of} for the seats {seats}")
        except KubeLeagueError as error:
            kind = InputError if isinstance(error, InputError) else KubeLeagueError
            raise kind(f"{self.path}: {error}") from None

    def _decisions(self) -> Iterator[Decisions]:
        address = self.spec.data or ""
        if address.startswith(MINARI):
            self._refuse_players()
            dataset_id, root = address.removeprefix(MINARI), mounted_claim(self.spec)
            yield from read_minari(dataset_id, root, self.game.mask_key, self.discount)
            return
        with ExitStack() as opened:
            replays = None
            for number, file in enumerate(find_files(self.spec, self.folders)):
                if file.name.endswith(NPZ):
                    self._refuse_players()
                    yield from read_npz(file)
                    continue
                if replays is None:
                    game = opened.enter_context(closing(build_game(self.game, 1, self.trust)))
                    replays = ReplayDecisions(game, self.game, self.spec.players, self.discount)
                yield from _read_replay(replays, file, number)

    def _refuse_players(self) -> None:
        if self.spec.players:
            raise InputError("only replay files name their players; remove imitation.players")


def _read_replay(replays: ReplayDecisions, file: DataFile, number: int) -> Iterator[Decisions]:
    replay = parse_replay(file.name, file.open)
    try:
        yield from replays.read(replay, file.name, number)
    except InputError as error:
        raise InputError(f"{file.name}: {error}") from None
