"""Looks inside the wrappers of Gymnasium, Gym and PettingZoo."""

from typing import Any

_INNER_NAMES = ("env", "aec_env")


def layers_of(native: Any) -> list[Any]:
    """The wrappers from the outermost inward, followed by the unwrapped environment."""
    core, layers = getattr(native, "unwrapped", native), [native]
    while layers[-1] is not core:
        name = _inner_name(layers[-1])
        layers.append(vars(layers[-1])[name] if name else core)
    return layers


class ObservationRecorder:
    """A proxy inserted under a wrapper, to record the last observation before it is transformed."""

    last_answer: Any

    def __init__(self, env: Any) -> None:
        vars(self).update(env=env, last_answer=None)

    @classmethod
    def under(cls, wrapper: Any) -> "ObservationRecorder | None":
        if (name := _inner_name(wrapper)) is None:
            return None
        if isinstance(inner := vars(wrapper)[name], cls):  # The wrapper is a copy.
            return inner
        vars(wrapper)[name] = recorder = cls(inner)
        return recorder

    @property
    def observation(self) -> Any:
        return self.last_answer[0] if isinstance(self.last_answer, tuple) else self.last_answer

    def reset(self, *args: Any, **kwargs: Any) -> Any:
        vars(self)["last_answer"] = self.env.reset(*args, **kwargs)
        return self.last_answer

    def step(self, *args: Any, **kwargs: Any) -> Any:
        vars(self)["last_answer"] = self.env.step(*args, **kwargs)
        return self.last_answer

    def __getattr__(self, name: str) -> Any:
        if name == "env":  # `copy` and `pickle` look up attributes before `env` is set.
            raise AttributeError(name)
        return getattr(self.env, name)

    def __setattr__(self, name: str, value: Any) -> None:
        setattr(self.env, name, value)


def _inner_name(wrapper: Any) -> str | None:
    members = getattr(wrapper, "__dict__", {})
    return next((name for name in _INNER_NAMES if hasattr(members.get(name), "reset")), None)
