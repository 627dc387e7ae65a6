# SPDX-License-Identifier: GPL-2.0-only
"""A virtual machine that boots once and runs many scripts."""

import secrets
import select
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple, NoReturn, Self

from . import accel, initramfs, kernel_log, programs
from .arch import HOST
from .errors import CommandFailed, GuestLost, HarnessError, KernelWarning
from .host import tail
from .kernels import DEFAULT_KERNEL, Kernel, fetch_kernel
from .module import build_module
from .qemu import Qemu, machine_args, program, with_steady_clock
from .stream import Answer

_BOOT_SECONDS = 600
# QEMU translates a program again for each address that it is loaded at.
_CHEAP_OPTIONS = "norandmaps mitigations=off init_on_alloc=0 cryptomgr.notests"

# kmemleak reports an object once it is 5 seconds old and two scans have seen the same contents.
_SCAN_FOR_LEAKS = """set -e
leaks=/sys/kernel/debug/kmemleak
echo scan >$leaks
sleep 5
echo scan >$leaks
cat $leaks
echo clear >$leaks
"""


class Result(NamedTuple):
    status: int
    stdout: str
    stderr: str


class Guest:
    """Use it in a `with` statement. docs/guests.md describes the arguments."""

    share: Path

    def __init__(self, kernel: str | Kernel = DEFAULT_KERNEL, cpus: int = 4, memory_mb: int = 2048,
                 append: str = "", icount: bool = False, *, share: Path | None = None,
                 module: bool = True, qemu_args: Sequence[str] = (),
                 steady: bool = False, concurrent: bool = False) -> None:
        self._kernel = fetch_kernel(kernel) if isinstance(kernel, str) else kernel
        if concurrent and (steady or icount or self._kernel.arch != HOST):
            raise HarnessError("a concurrent guest has the host's architecture and clock")
        self.kernel = self._kernel.name
        self.cpus = cpus
        self.kvm = False
        self._memory_mb = memory_mb
        self._append = f"{_CHEAP_OPTIONS} {append}" if steady or concurrent else append
        self._icount = icount
        self._steady = steady
        self._concurrent = concurrent
        self._given_share = share
        self._module = module
        self._qemu_args = qemu_args
        self._unread = {"stdout": b"", "stderr": b"", "kmsg": b""}
        self._log = ""

    def __enter__(self) -> Self:
        kernel = self._kernel
        with ExitStack() as cleanup:
            scratch = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="wplat-")))
            scratch.chmod(0o755)
            self.share = (self._given_share or scratch / "share").resolve()
            self.share.mkdir(parents=True, exist_ok=True)
            # With LANG, each program opens a dozen of the host's files, and takes 60% longer.
            locale = "LC_CTYPE" if self._steady or self._concurrent else "LANG"
            environment = {"PATH": programs.path(kernel), "HOME": "/run/home", locale: "C.UTF-8",
                           "WPLAT_SHARE": str(self.share)}
            if self._module:
                environment["WPLAT_KO"] = str(build_module(self.kernel))
            image = initramfs.build(kernel, self.share, environment, scratch)
            self.kvm = not self._icount and accel.uses_kvm(kernel, image)
            args = machine_args(kernel, image, self.share, cpus=self.cpus,
                                memory_mb=self._memory_mb, append=self._append, icount=self._icount)
            steady = self._steady and not self.kvm and not self._icount
            start = program(kernel, kvm=self.kvm, concurrent=self._concurrent, steady=steady)
            if steady:
                # The debug kernel needs many times as many instructions for the same work.
                args += ["-icount", f"shift={1 if self.kernel == 'debug' else 3}"]
                start = [*with_steady_clock(), *start]
            self._qemu = Qemu(start, [*args, *self._qemu_args], scratch)
            cleanup.callback(self._qemu.stop)
            self.run(": boot", timeout=_BOOT_SECONDS)
            self._log = ""
            self._cleanup = cleanup.pop_all()
        return self

    def __exit__(self, *exception: object) -> None:
        with self._cleanup:
            if exception[0] is None and self.alive:
                self.run(": look for late warnings")

    @property
    def alive(self) -> bool:
        return self._qemu.running

    def _give_up(self, why: str, script: str, answers: dict[str, Answer]) -> NoReturn:
        self._qemu.stop()
        output = "".join(f"--- {name}\n{tail(answer.text)}\n" for name, answer in answers.items()
                         if name != "kmsg" and answer.text)
        raise GuestLost(f"the {self.kernel} guest {why}:\n{script}\n{output}"
                        + self._qemu.last_words())

    def _exchange(self, script: str, timeout: float | None, echo: bool) -> tuple[Result, str]:
        """Run a script. Return its result and the kernel's messages since the last one."""
        if "\0" in script:
            raise HarnessError("a script cannot hold a NUL")
        if not self.alive:
            self._give_up("was gone before", script, {})
        token = f"@done-{secrets.token_hex(8)}".encode()
        answers = {"stdout": Answer(token, sys.stdout.buffer if echo else None),
                   "stderr": Answer(token, sys.stderr.buffer if echo else None),
                   "kmsg": Answer(token)}
        for name, answer in answers.items():
            answer.feed(self._unread[name])
        sockets = self._qemu.sockets
        deadline = None if timeout is None else time.monotonic() + timeout
        try:
            sockets["requests"].settimeout(timeout)
            sockets["requests"].sendall(b"%b\0%b\0" % (token, script.encode()))
            while waiting := {sockets[name]: answer for name, answer in answers.items()
                              if answer.status is None}:
                left = None if deadline is None else deadline - time.monotonic()
                if left is not None and left <= 0:
                    raise TimeoutError
                for port in select.select(list(waiting), [], [], left)[0]:
                    if not (chunk := port.recv(1 << 16)):
                        raise ConnectionResetError
                    waiting[port].feed(chunk)
        except TimeoutError:
            self._give_up(f"was stopped after {timeout:g} s in", script, answers)
        except ConnectionError:
            self._give_up("died in", script, answers)
        except BaseException:
            self._qemu.stop()  # the next script would get the rest of this one's answer
            raise
        self._unread = {name: answer.rest for name, answer in answers.items()}
        stdout, stderr, kmsg = answers.values()
        assert stdout.status is not None
        return Result(stdout.status, stdout.text, stderr.text), kernel_log.parse(kmsg.text)

    def run(self, script: str, timeout: float | None = 300, check: bool = True,
            echo: bool = False) -> Result:
        """Run a bash script as root in the checkout. `echo` also prints its output as it comes."""
        result, log = self._exchange(script, timeout, echo)
        self._log += log
        if warning := kernel_log.first_warning(log):
            raise KernelWarning(f"the {self.kernel} kernel warned by the end of:\n{script}\n"
                                f"--- kernel log\n{warning}")
        if check and result.status != 0:
            raise CommandFailed(
                f"status {result.status} in the {self.kernel} guest from:\n{script}\n"
                f"--- stdout\n{tail(result.stdout)}\n--- stderr\n{tail(result.stderr)}\n"
                f"--- kernel log\n{tail(log)}")
        return result

    def kernel_log(self) -> str:
        """The kernel's messages since the last call, or since the boot ended."""
        self.run(": read the kernel log")
        log, self._log = self._log, ""
        return log

    def nmi(self) -> None:
        """Send an NMI, which Linux takes on CPU 0. Another thread may be inside run()."""
        self._qemu.execute("inject-nmi")

    def host_threads(self) -> int:
        """How many of the host's threads run the CPUs."""
        return len({cpu["thread-id"] for cpu in self._qemu.execute("query-cpus-fast")})

    def check_leaks(self) -> None:
        """Raise if kmemleak finds memory that nothing points to. Needs the debug kernel."""
        result, log = self._exchange(_SCAN_FOR_LEAKS, 600, echo=False)
        self._log += log
        if result.status != 0:
            raise HarnessError(f"the {self.kernel} kernel cannot scan for leaks: {result.stderr}")
        if report := result.stdout + (kernel_log.first_warning(log) or ""):
            raise KernelWarning(f"the scan for leaks reported:\n{report}")
