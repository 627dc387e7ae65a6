# SPDX-License-Identifier: GPL-2.0-only
"""The QEMU process of a guest and the sockets that lead into it."""

import json
import socket
import subprocess
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from . import cache, sysroot
from .errors import GuestLost, HarnessError
from .host import HARNESS, call, require, tail
from .kernels import Kernel

_PORTS = ("requests", "stdout", "stderr", "kmsg")
# The slow console gets only what explains a crash. The whole log leaves through the kmsg port.
_BOOT_OPTIONS = "loglevel=5 panic=-1 oops=panic printk.devkmsg=on log_buf_len=4M"


def _escape(path: Path) -> str:
    return str(path).replace(",", ",,")


def program(kernel: Kernel, *, kvm: bool, concurrent: bool, steady: bool) -> list[str]:
    """The start of the command: which QEMU, and how it runs the CPUs."""
    arch = kernel.arch
    if kvm:
        return [require(arch.qemu), "-accel", "kvm", "-cpu", "host"]
    accel = ["-accel", f"tcg,thread={'multi' if concurrent else 'single'}"]
    # Nothing is timed on the debug kernel.
    if not (concurrent or (steady and kernel.name != "debug")):
        return [require(arch.qemu), *accel, "-cpu", arch.emulated_cpu]
    # Before 11.1, a thread for each CPU crashes the guest when its kernel patches its own text.
    # When 7.2 counts instructions, one busy CPU holds up the others for 0.1 s at a time.
    root = sysroot.recent_qemu()
    return [f"{root}/usr/bin/{arch.qemu}", "-L", f"{root}/usr/share/qemu",
            "-L", f"{root}/usr/share/seabios", *accel,
            "-cpu", arch.quick_cpu if steady and arch.quick_cpu else arch.emulated_cpu]


def with_steady_clock() -> list[str]:
    """What goes before QEMU in a command, so that a busy host does not make timers late."""
    source = HARNESS / "steady_clock.c"

    def fill(folder: Path, scratch: Path) -> None:
        call("gcc", "-O2", "-D_GNU_SOURCE", "-shared", "-fPIC", "-o", folder / "clock.so", source)

    built = cache.entry("steady-clock", source.read_text(), "compiling QEMU's clock", fill)
    return ["env", f"LD_PRELOAD={built}/clock.so"]


def machine_args(kernel: Kernel, initramfs: Path, share: Path, *, cpus: int, memory_mb: int,
                 append: str, icount: bool) -> list[str]:
    arch = kernel.arch
    args = ["-icount", "shift=0,sleep=off"] if icount else []
    export = "local,security_model=none,multidevs=remap"
    return args + [
        *arch.machine, "-smp", f"{cpus},sockets=1,cores={cpus}", "-m", str(memory_mb),
        "-kernel", str(kernel.image), "-initrd", str(initramfs),
        "-append", f"{arch.boot_options} {_BOOT_OPTIONS} {kernel.boot_options} {append}",
        "-virtfs", f"{export},mount_tag=root,path=/,readonly=on",
        "-virtfs", f"{export},mount_tag=share,path={_escape(share)}"]


class Qemu:
    def __init__(self, start: Sequence[str], args: Sequence[str], scratch: Path) -> None:
        self._console = scratch / "console"
        self._messages = scratch / "messages"
        self._console.touch()
        command = [
            require("setpriv"), "--pdeathsig=KILL", *start, "-nodefaults", "-no-reboot",
            "-nic", "none", "-display", "none", "-serial", f"file:{self._console}",
            "-mon", "chardev=qmp,mode=control", "-device", "virtio-serial-pci"]
        pairs = {name: socket.socketpair() for name in ("qmp", *_PORTS)}
        for name, (_, theirs) in pairs.items():
            command += ["-chardev", f"socket,id={name},fd={theirs.fileno()}"]
        for name in _PORTS:
            command += ["-device", f"virtserialport,chardev={name},name={name}"]
        self.sockets = {name: ours for name, (ours, _) in pairs.items()}
        self._qmp_lock = threading.Lock()
        self._qmp_replies = self.sockets["qmp"].makefile()
        self._qmp_greeted = False

        # The kernel sends the death signal when the parent *thread* ends, and the caller's
        # thread may end before the guest should.
        self._parent = ThreadPoolExecutor(1)
        with self._messages.open("w") as messages:
            self._process = self._parent.submit(lambda: subprocess.Popen(
                [*command, *args], stdin=subprocess.DEVNULL, stdout=messages, stderr=messages,
                pass_fds=[theirs.fileno() for _, theirs in pairs.values()])).result()
        for _, theirs in pairs.values():
            theirs.close()

    @property
    def running(self) -> bool:
        return self._process.poll() is None

    def last_words(self) -> str:
        """The end of the console, and QEMU's own messages."""
        console = tail(self._console.read_text(errors="replace"), 100)
        return f"--- console\n{console}\n{self._messages.read_text()}".rstrip()

    def _execute(self, command: str) -> Any:
        self.sockets["qmp"].sendall(json.dumps({"execute": command}).encode())
        for line in self._qmp_replies:
            reply = json.loads(line)
            if "error" in reply:
                raise HarnessError(f"QEMU refused {command}: {reply['error']['desc']}")
            if "return" in reply:
                return reply["return"]
        raise EOFError("QEMU closed its monitor")

    def execute(self, command: str) -> Any:
        """Run a QMP command, from any thread."""
        with self._qmp_lock:
            try:
                self.sockets["qmp"].settimeout(30)
                if not self._qmp_greeted:
                    self._execute("qmp_capabilities")
                    self._qmp_greeted = True
                return self._execute(command)
            except (OSError, EOFError) as error:
                raise GuestLost(f"{command} failed: {error}\n{self.last_words()}") from None

    def stop(self) -> None:
        self._process.kill()
        self._process.wait()
        self._parent.shutdown()
        self._qmp_replies.close()
        for end in self.sockets.values():
            end.close()
