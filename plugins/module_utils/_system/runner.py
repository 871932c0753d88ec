"""Runs every command: with a time-out, without a shell, and behind a container prefix if need be."""

import contextlib
import functools
import os
import signal
import subprocess
import tempfile
import threading
from typing import IO, Any, Dict, Iterator, NamedTuple, Optional, Sequence, Tuple

from .._base.errors import Failure


class CommandFailed(Failure):
    def __init__(self, program: str, detail: str, timed_out: bool = False) -> None:
        super().__init__(f"{program} {detail}")
        self.detail = detail
        self.timed_out = timed_out


def _scratch() -> IO[bytes]:
    # Memory-backed where possible, so that a full disk does not stop an audit.
    return tempfile.TemporaryFile(dir="/dev/shm" if os.access("/dev/shm", os.W_OK) else None)


def _drop_privileges(uid: int, gid: int) -> None:
    if uid != os.geteuid():
        os.setgroups([])
        os.setgid(gid)
        os.setuid(uid)


class Runner(NamedTuple):
    timeout: float
    prefix: Sequence[str] = ()
    environment: Optional[Dict[str, str]] = None
    user: Optional[Tuple[int, int]] = None
    directory: str = "/"

    def run(self, argv: Sequence[str], stdin: bytes = b"") -> str:
        return "".join(self.lines(argv, stdin))

    def ask(self, argv: Sequence[str]) -> Optional[str]:
        """The output, or None where the command says no. A hang is still an error."""
        try:
            return self.run(argv)
        except CommandFailed as error:
            if error.timed_out:
                raise
            return None

    def lines(self, argv: Sequence[str], stdin: bytes = b"") -> Iterator[str]:
        """Output as it arrives, so that a large dump is sorted while the switch still prints it."""
        return self._output(argv, stdin, "utf-8")

    def raw(self, argv: Sequence[str], stdin: bytes = b"") -> bytes:
        return b"".join(self._output(argv, stdin, None))

    def _output(self, argv: Sequence[str], stdin: bytes, encoding: Optional[str]) -> Iterator[Any]:
        # Input comes from a file: through a pipe, killing this module would hand the command half of it.
        with _scratch() as source, _scratch() as errors:
            source.write(stdin)
            source.seek(0)
            process = self._start(argv, source, errors, encoding)
            expired = threading.Event()

            def expire() -> None:
                expired.set()
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)

            watchdog = threading.Timer(self.timeout, expire)
            watchdog.start()
            try:
                with process:
                    yield from process.stdout or ()
            finally:
                watchdog.cancel()
            if process.returncode and expired.is_set():
                raise CommandFailed(argv[0], f"gave no answer within {self.timeout:g} s", timed_out=True)
            if process.returncode:
                errors.seek(0)
                said = " ".join(errors.read().decode("utf-8", "replace").split())
                shown = said if len(said) < 900 else f"{said[:450]} ... {said[-450:]}"
                raise CommandFailed(argv[0], f"exited with {process.returncode}: {shown}")

    def _start(
        self, argv: Sequence[str], source: IO[bytes], errors: IO[bytes], encoding: Optional[str]
    ) -> "subprocess.Popen[Any]":
        try:
            return subprocess.Popen(
                [word.encode("utf-8", "surrogateescape") for word in (*self.prefix, *argv)],
                stdin=source,
                stdout=subprocess.PIPE,
                stderr=errors,
                bufsize=1 << 16,
                encoding=encoding,
                errors=encoding and "replace",
                cwd=self.directory,
                env={**os.environ, "LC_ALL": "C", **(self.environment or {})},
                start_new_session=True,
                preexec_fn=functools.partial(_drop_privileges, *self.user) if self.user else None,
            )
        except OSError as error:
            raise CommandFailed((self.prefix or argv)[0], f"could not be run: {error.strerror}") from error
