"""Runs the web server, the workers and the scheduler, and restarts whichever dies."""

import gc
import logging
import math
import multiprocessing
import os
import signal
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from importlib import import_module
from multiprocessing.process import BaseProcess
from typing import Any

import django
from django.conf import settings
from django.utils.module_loading import import_string

from memoryhub import database
from memoryhub.celery import app
from memoryhub.errors import StartupError
from memoryhub.postgres import Cluster
from memoryhub.processes.lifetime import when_orphaned

logger = logging.getLogger(__name__)

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
SECONDS_TO_STOP = 6
LONGEST_RESTART_DELAY = 30
TICK_SECONDS = 0.2

# Forked children share the memory Django takes up. Only Linux makes forking safe.
context: Any = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")


@dataclass
class Child:
    """A function run in a process group of its own, so that its descendants end with it."""

    name: str
    function: str
    arguments: tuple[Any, ...] = ()
    process: BaseProcess | None = field(default=None, init=False)
    start_at: float = field(default=0, init=False)
    restart_delay: float = field(default=0, init=False)

    def start(self) -> BaseProcess:
        database.disconnect()
        gc.freeze()  # Or the collector would touch, and so copy, every shared page.
        process = context.Process(target=_enter, args=(self.function, self.arguments))
        process.start()
        self.process, self.start_at = process, time.monotonic()
        return process

    def keep_running(self) -> None:
        now = time.monotonic()
        if self.process is None and now >= self.start_at:
            self.start()
        elif self.process is not None and not self.process.is_alive():
            logger.error("The %s ended with code %s; restarting", self.name, self.process.exitcode)
            self.kill()
            ran_well = now - self.start_at > LONGEST_RESTART_DELAY
            self.restart_delay = 0 if ran_well else self.restart_delay * 2 + TICK_SECONDS
            self.start_at = now + min(self.restart_delay, LONGEST_RESTART_DELAY)

    def kill(self) -> None:
        if self.process is not None and self.process.pid is not None:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.process.pid, signal.SIGKILL)
            self.process.kill()
            self.process.join()
            self.process = None


def _enter(function: str, arguments: tuple[Any, ...]) -> None:
    # Not a session: Linux shares the cores equally between sessions, whatever their niceness.
    os.setpgid(0, 0)
    signal.signal(signal.SIGTTOU, signal.SIG_IGN)  # A terminal may stop a group that writes to it.
    for number in STOP_SIGNALS:
        signal.signal(number, signal.SIG_DFL)
    when_orphaned(lambda: os.killpg(0, signal.SIGKILL))
    try:
        if context.get_start_method() == "spawn":
            django.setup()
        import_string(function)(*arguments)
    except Exception:
        logger.exception("%s failed", function)
        sys.exit(1)


class Supervisor:
    """As a context manager it takes over the stop signals, and leaves no child behind."""

    def __init__(self, cluster: Cluster | None) -> None:
        self.cluster = cluster
        self.children: list[Child] = []
        self.stopping = False

    def __enter__(self) -> "Supervisor":
        # Imported once here, rather than by every child.
        import_module(settings.ROOT_URLCONF)
        app.loader.import_default_modules()
        for number in STOP_SIGNALS:
            if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # nohup
                signal.signal(number, self._request_stop)
        return self

    def __exit__(self, *exception: object) -> None:
        processes = [child.process for child in self.children if child.process]
        for process in processes:
            process.terminate()
        deadline = time.monotonic() + SECONDS_TO_STOP
        while any(p.is_alive() for p in processes) and time.monotonic() < deadline:
            time.sleep(0.02)
        for child in self.children:
            child.kill()

    def run_once(self, child: Child, seconds: float = math.inf) -> bool:
        """Run a child to its end, for so long at most, or until asked to stop. True on success."""
        process, deadline = child.start(), time.monotonic() + seconds
        while process.is_alive() and not self.stopping and time.monotonic() < deadline:
            time.sleep(TICK_SECONDS)
        child.kill()
        return process.exitcode == 0

    def add(self, *children: Child) -> None:
        self.children += children

    def run(self, until: Callable[[], bool] | None = None) -> None:
        """Keep everything running until asked to stop, or until the condition holds."""
        while not self.stopping and not (until and until()):
            self._start_what_has_stopped()
            time.sleep(TICK_SECONDS / 10 if until else TICK_SECONDS)

    def _start_what_has_stopped(self) -> None:
        if self.cluster and not self.cluster.is_running():
            logger.error("The database stopped; restarting")
            try:
                self.cluster.start()
            except StartupError as error:
                logger.error(error)
                time.sleep(2)
        for child in self.children:
            child.keep_running()

    def _request_stop(self, *signal_and_frame: object) -> None:
        self.stopping = True
