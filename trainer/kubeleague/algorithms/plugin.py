import inspect
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

from kubeleague.algorithms.interface import (
    ActorContext,
    Algorithm,
    Collector,
    LearnerContext,
    RegisteredAlgorithm,
    Trainer,
)
from kubeleague.errors import InputError
from kubeleague.games.user_code import as_input_error, check_params
from kubeleague.networks.architecture import Architecture

if TYPE_CHECKING:
    from kubeleague.networks.weights import Networks

Half = TypeVar("Half", bound=Collector | Trainer)


class Plugin(RegisteredAlgorithm):
    """Imports and wraps the user's `Algorithm` class, and reports what it lacks or gets wrong."""

    def check(self, architecture: Architecture) -> None:
        _ = self._algorithm

    def collector(self, networks: "Networks", context: ActorContext) -> Collector:
        with as_input_error(self._path):
            return self._checked(self._algorithm.collector(networks, context), Collector, networks)

    def trainer(self, networks: "Networks", context: LearnerContext) -> Trainer:
        with as_input_error(self._path):
            return self._checked(self._algorithm.trainer(networks, context), Trainer, networks)

    @property
    def _path(self) -> str:
        return f"{self.context.path}.algorithm"

    @cached_property
    def _algorithm(self) -> Algorithm:
        spec, path = self.context.player.algorithm, self._path
        assert spec is not None
        cls = self.context.trust.load(spec.name, f"{path}.name")
        if not (inspect.isclass(cls) and issubclass(cls, Algorithm)):
            raise InputError(f"{path}.name: {spec.name} is no subclass of kubeleague.Algorithm")
        if missing := sorted(cls.__abstractmethods__):
            methods = " and ".join(f"{name}(networks, context)" for name in missing)
            raise InputError(f"{path}.name: {cls.__name__} must define {methods}")
        check_params(cls, spec.params, f"{path}.params")
        with as_input_error(f"{path}.params"):
            return cls(**spec.params)

    def _checked(self, half: Half, base: type, networks: "Networks") -> Half:
        method, actual = base.__name__.lower(), type(half).__name__
        if not isinstance(half, base):
            raise InputError(
                f"{self._path}: {method}() returned {actual}, "
                f"but must return a kubeleague.Rollout{base.__name__}"
            )
        if getattr(half, "networks", None) is not networks:
            raise InputError(
                f"{self._path}: {actual}.__init__ must call super().__init__(networks, context)"
            )
        return half
