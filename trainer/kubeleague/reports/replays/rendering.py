"""Renders a replay as text, as an HTML viewer or as a video."""

import base64
import io
import json
import math
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from kubeleague.data.recorded.replay_file import Replay
from kubeleague.errors import InputError, needing_extra
from kubeleague.games.interface import Array
from kubeleague.reports.pages import render_page
from kubeleague.reports.replays.playback import Scene

_LONGEST_SIDE = 480
_CODECS = {".mp4": "libx264", ".webm": "libvpx-vp9"}


def as_text(replay: Replay, scenes: Iterable[Scene]) -> Iterator[str]:
    yield replay.title
    for scene in scenes:
        picture = scene.render()
        yield f"\n{scene.caption}\n{picture}" if isinstance(picture, str) else scene.caption
        if scene.verdict:
            yield f"\n{scene.verdict}\n{replay.outcome}"


def viewer_data(
    replay: Replay, scenes: Iterable[Scene], most_bytes: float = math.inf
) -> dict[str, Any]:
    """What `viewer.html` shows. Scenes are left out once the earlier ones take `most_bytes`."""
    shown, size, verdict = [], 0, ""
    for scene in scenes:
        verdict = scene.verdict
        if size < most_bytes:
            predictions = {mover: part.model_dump() for mover, part in scene.predictions.items()}
            words = {"caption": scene.caption, "verdict": verdict, "predictions": predictions}
            shown.append(words | picture_data(scene.render()))
            size += len(json.dumps(shown[-1]))
    return {
        "title": replay.title,
        "outcome": f"{verdict} {replay.outcome}",
        "scenes": shown,
        "steps": len(replay.steps),
    }


def picture_data(picture: str | Array | None) -> dict[str, str | None]:
    """A game's rendering as the `text` or the `image` that a page shows."""
    if not isinstance(picture, np.ndarray):
        return {"text": picture}
    image, encoded = _image(picture), io.BytesIO()
    image.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
    image.save(encoded, "webp")
    return {"image": f"data:image/webp;base64,{base64.b64encode(encoded.getvalue()).decode()}"}


def as_page(replay: Replay, scenes: Iterable[Scene]) -> str:
    return render_page("replay.html", title=replay.game.name, replay=viewer_data(replay, scenes))


def as_video(scenes: Iterable[Scene], path: Path, rate: int) -> bytes:
    with needing_extra("video"):
        import av
    if path.suffix not in _CODECS:
        raise InputError(f"{path}: a video's name ends in {' or '.join(_CODECS)}")
    with av.open(video := io.BytesIO(), "w", format=path.suffix[1:]) as container:
        stream: Any = container.add_stream(_CODECS[path.suffix], rate)
        for number, scene in enumerate(scenes):
            if not isinstance(picture := scene.render(), np.ndarray):
                raise InputError("this game renders no frames; show it with --page instead")
            if not number:
                # The default pixel format needs an even width and height.
                stream.height, stream.width = (side + side % 2 for side in picture.shape[:2])
            frame = av.VideoFrame.from_ndarray(np.array(_image(picture)), "rgb24")
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return video.getvalue()


def _image(frame: np.ndarray) -> Image.Image:
    return Image.fromarray(frame.astype(np.uint8)).convert("RGB")
