"""Shows a run's progress in a Jupyter notebook."""

import html
import sys

from kubeleague.runtime.local.supervision import Watcher
from kubeleague.runtime.telemetry.progress_line import describe_evaluation, describe_progress
from kubeleague.spec.wire.progress import Progress


def notebook_display() -> Watcher | None:
    """A watcher that draws a progress bar in the current cell. None outside a notebook."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if not hasattr(shell, "kernel"):
        return None
    handle = sys.modules["IPython.display"].display({"text/plain": ""}, raw=True, display_id=True)

    def show(progress: Progress) -> None:
        lines = [describe_progress(progress), *map(describe_evaluation, progress.evaluations)]
        lines += [f"warning: {warning.message}" for warning in progress.warnings]
        page = "<br>".join([_bar(progress), *map(html.escape, lines)])
        handle.update({"text/plain": "\n".join(lines), "text/html": page}, raw=True)

    return show


def _bar(progress: Progress) -> str:
    if progress.stage == "finished":
        return '<progress value="1"></progress>'
    if not progress.seconds_left:
        return "<progress></progress>"
    done = progress.seconds / (progress.seconds + progress.seconds_left)
    return f'<progress value="{done:.3f}"></progress>'
