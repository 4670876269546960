"""Renders a replay as text, as an HTML viewer or as a video."""

import base64
import io
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from kubeleague.data.recorded.replay_file import Replay
from kubeleague.errors import InputError, needing_extra
from kubeleague.reports.pages import render_page
from kubeleague.reports.replays.playback import Scene

_LONGEST_SIDE = 480
_CODECS = {".mp4": "libx264", ".webm": "libvpx-vp9"}


def as_text(replay: Replay, scenes: Iterable[Scene]) -> Iterator[str]:
    yield replay.title
    for scene in scenes:
        has_text = isinstance(scene.picture, str)
        yield f"\n{scene.caption}\n{scene.picture}" if has_text else scene.caption
    yield f"\n{replay.outcome}"


def viewer_data(replay: Replay, scenes: Iterable[Scene]) -> dict[str, Any]:
    return {"title": replay.title, "outcome": replay.outcome, "scenes": [*map(_scene_data, scenes)]}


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
            if not isinstance(scene.picture, np.ndarray):
                raise InputError("this game renders no frames; show it with --page instead")
            if not number:
                # The default pixel format needs an even width and height.
                stream.height, stream.width = (side + side % 2 for side in scene.picture.shape[:2])
            frame = av.VideoFrame.from_ndarray(np.array(_image(scene.picture)), "rgb24")
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return video.getvalue()


def _scene_data(scene: Scene) -> dict[str, str | None]:
    if not isinstance(scene.picture, np.ndarray):
        return {"caption": scene.caption, "text": scene.picture}
    image, encoded = _image(scene.picture), io.BytesIO()
    image.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
    image.save(encoded, "webp")
    address = f"data:image/webp;base64,{base64.b64encode(encoded.getvalue()).decode()}"
    return {"caption": scene.caption, "image": address}


def _image(frame: np.ndarray) -> Image.Image:
    return Image.fromarray(frame.astype(np.uint8)).convert("RGB")
