# SPDX-License-Identifier: GPL-2.0-only
"""The command line of tests/vm/run."""

import argparse
import shlex
import signal
import sys
from pathlib import Path

from .errors import HarnessError
from .guest import Guest
from .host import note
from .kernel_source import checkpatch
from .kernels import DEFAULT_KERNEL, KERNELS, fetch_kernel
from .module import build_module
from .sysroot import perf

_HARNESS_FAILED = 125


def _parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="tests/vm/run", usage="%(prog)s [OPTION...] -- COMMAND...",
        description="Run a command as root in a QEMU guest that sees this machine's files.",
        epilog=f"The exit status is the command's, or {_HARNESS_FAILED} if the kernel warns, "
               "the guest is lost or a build fails.")
    add = parser.add_argument
    add("--kernel", choices=KERNELS, default=DEFAULT_KERNEL, help="default: %(default)s")
    add("--cpus", type=int, default=4, metavar="N", help="default: %(default)s")
    add("--memory", type=int, default=2048, metavar="MB", help="default: %(default)s")
    add("--share", type=Path, metavar="DIR", help="a folder that the guest may write")
    add("--append", default="", metavar="TEXT", help="more for the kernel's command line")
    add("--icount", action="store_true", help="make a nanosecond of guest time one instruction")
    add("--concurrent", action="store_true", help="give each CPU a thread, even under emulation")
    add("--timeout", type=float, metavar="SECONDS", help="stop the guest if the command is slower")
    add("--no-module", action="store_true", help="do not build wplat.ko")
    add("--variant", default="", metavar="NAME",
        help="with --build-only: build in a folder of its own, with COMMAND as make's arguments")
    query = parser.add_mutually_exclusive_group().add_argument
    query("--build-only", action="store_true", help="build wplat.ko and print its path")
    query("--kdir", action="store_true", help="print the folder for make -C DIR M=...")
    query("--perf", action="store_true", help="print the path of a perf that has --latency")
    query("--checkpatch", action="store_true", help="print the path of checkpatch.pl")
    add("command", nargs="*", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.variant and not args.build_only:
        parser.error("--variant goes with --build-only")
    if not args.build_only and bool(args.command) == (args.kdir or args.perf or args.checkpatch):
        parser.error("give a command, or one of --build-only, --kdir, --perf and --checkpatch")
    return args


def _run(args: argparse.Namespace) -> int:
    if args.build_only:
        print(build_module(args.kernel, args.command, args.variant))
    elif args.checkpatch:
        print(checkpatch())
    elif args.kdir:
        print(fetch_kernel(args.kernel).kdir)
    elif args.perf:
        print(perf())
    else:
        with Guest(args.kernel, args.cpus, args.memory, args.append, args.icount,
                   share=args.share, module=not args.no_module,
                   concurrent=args.concurrent) as guest:
            return guest.run(shlex.join(args.command), args.timeout, check=False, echo=True).status
    return 0


def main() -> int:
    args = _parse()
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
    try:
        return _run(args)
    except HarnessError as error:
        note(str(error))
        return _HARNESS_FAILED
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except BrokenPipeError:
        return 128 + signal.SIGPIPE
