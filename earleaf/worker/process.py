"""The worker's own process: one to a store, and started again whenever it dies."""

import os
import signal
import subprocess
import sys
import threading
from typing import Self

from core.errors import StoreError
from earleaf.settings import Settings

_PAUSE_AFTER_ERROR_S = 20


class SupervisedWorker:
    """Keeps `earleaf worker` running. It ends when this process does, even if that is killed."""

    def __init__(self, settings: Settings) -> None:
        self._environment = {**os.environ, "EARLEAF_DATA_DIR": str(settings.data_dir)}
        self._stopping = threading.Event()
        self._gave_up = False
        self._thread = threading.Thread(target=self._supervise, name="supervisor", daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
        self._thread.join()

    def check(self) -> None:
        """Raises if the worker ended with an error of its own, which a restart will not mend."""
        if self._gave_up:
            raise StoreError("The worker cannot run. The photos are stored, and wait for it.")

    def _supervise(self) -> None:
        command = [sys.executable, "-P", "-m", "earleaf", "worker", "--attached"]
        while not self._stopping.is_set():
            # The pipe closes if this process is killed, which is the worker's sign to end.
            with subprocess.Popen(command, stdin=subprocess.PIPE, env=self._environment) as worker:
                while worker.poll() is None and not self._stopping.wait(0.02):
                    pass
                worker.kill()
            self._gave_up = worker.returncode == 1
            self._stopping.wait(_PAUSE_AFTER_ERROR_S if self._gave_up else 0.5)


def end_with_parent() -> None:
    """For a supervised worker. It ends at once: an unfinished job is resumed, as after a crash."""

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to act on

    # On a descriptor of its own: on Windows, loading a library waits for any read of stdin.
    pipe = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)

    def watch() -> None:
        os.read(pipe, 1)
        os._exit(0)

    threading.Thread(target=watch, name="parent watch", daemon=True).start()
