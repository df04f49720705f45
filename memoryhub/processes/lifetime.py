import multiprocessing
import threading
from collections.abc import Callable


def when_orphaned(action: Callable[[], None]) -> None:
    """Call `action` the moment this process's parent is gone, even if it was killed outright."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            action()

    threading.Thread(target=watch, name="orphan-watch", daemon=True).start()
