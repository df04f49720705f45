import os
import threading
import time
from collections.abc import Callable


def when_orphaned(parent: int, action: Callable[[], None]) -> None:
    """Call `action` once this process's parent is gone, even if it was killed outright."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.25)
        action()

    threading.Thread(target=watch, name="orphan-watch", daemon=True).start()
