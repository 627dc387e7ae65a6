# SPDX-License-Identifier: GPL-2.0-only
"""Records in a guest, and hands the results to assertions outside it."""

import itertools
import re
from pathlib import Path
from typing import Any

import support
from harness import Guest, Result

_numbers = itertools.count()

# Ends all that is in the cgroup $group. Before Linux 5.14 there is no cgroup.kill.
EMPTY_GROUP = """
if [ -e "$group/cgroup.kill" ]; then echo 1 >"$group/cgroup.kill"; fi
while grep -q 'populated 1' "$group/cgroup.events"; do
    if [ ! -e "$group/cgroup.kill" ]; then
        echo 1 >"$group/cgroup.freeze"
        kill -KILL $(find "$group" -name cgroup.threads -exec cat {} +) 2>/dev/null || :
    fi
    sleep 0.05
done
"""
# Each script leads a process group, and notes its number.
_TIDY = f"""
for cpu in /sys/devices/system/cpu/cpu[1-9]*/online; do echo 1 >$cpu; done
for group in $(</run/lab-groups); do
    while kill -KILL -- "-$group" 2>/dev/null; do sleep 0.02; done
done
: >/run/lab-groups
for group in /sys/fs/cgroup/*/; do
    [ -e "$group/cgroup.events" ] || continue
    {EMPTY_GROUP}
    find "$group" -depth -type d -exec rmdir {{}} +
done
"""


class Lab:
    """Each test works in a folder of its own, with the functions of lab.sh."""

    def __init__(self, guest: Guest) -> None:
        self.guest = guest
        name = f"lab{next(_numbers)}"
        self.inside = f"/tmp/{name}"
        self.folder = guest.share / name

    def __enter__(self) -> "Lab":
        self.folder.mkdir()
        return self

    def __exit__(self, *exception: object) -> None:
        if self.guest.alive:
            self.guest.run(_TIDY + f"rm -rf {self.inside}")

    def run(self, script: str, check: bool = True) -> Result:
        """Run a script, then copy the files that it made to `self.folder`."""
        return self.guest.run(
            f"echo $$ >>/run/lab-groups; mkdir -pm 777 {self.inside}; cd {self.inside}\n"
            f"(. {Path(__file__).with_suffix('.sh')}\n{script}\n) </dev/null; status=$?\n"
            f"find . -maxdepth 1 -type f -exec cp -t {self.folder} {{}} +\n"
            "exit $status", check=check, timeout=600)

    @property
    def played(self) -> support.Played:
        return support.Played((self.folder / "played").read_text())

    def traced_ns(self, tid: int) -> int:
        """How long a thread ran under `trace_switches`. Unlike its spans, this omits preemption."""
        switches = re.findall(r" ([\d.]+): sched_switch: .* prev_pid=(\d+) .* next_pid=(\d+) ",
                              (self.folder / "switches").read_text())
        came = [float(time) for time, _, following in switches if int(following) == tid]
        left = [float(time) for time, previous, _ in switches if int(previous) == tid]
        return round(sum(end - begin for begin, end in zip(came, left, strict=True))
                     * support.SECOND)

    def report(self, *args: object, file: str = "wplat.data", engine: str = "module") -> Any:
        whole = support.report(self.folder / file, *args, engine=engine)
        for scope in whole["scopes"]:
            assert len(scope["parallelism_ns"]) <= self.guest.cpus + 1
        return whole

    def scopes(self, *args: object, **where: str) -> dict[str, Any]:
        return {scope["name"]: scope for scope in self.report(*args, **where)["scopes"]}

    def scope(self, *args: object, **where: str) -> Any:
        (scope,) = self.report(*args, **where)["scopes"]
        return scope
