# SPDX-License-Identifier: GPL-2.0-only
"""What the systemd unit's options cost an idle machine and a busy one."""

import shlex
from collections.abc import Iterator

from counting import CountingGuest
from figures import Figure
from guest_build import install_lua
from harness import CHECKOUT

NR_SERVICES, NR_WAKING = 40, 10
WARM_UP_SECONDS = 20
IDLE_SECONDS = 300  # one segment, so that its end and all that the next one repeats are counted

# Each service has a cgroup. Most sleep throughout, and the rest wake once a second.
_SERVICES = f"""set -e; cd /tmp; mkfifo never
for i in $(seq {NR_SERVICES}); do
    mkdir -p /sys/fs/cgroup/service-$i
    ((i <= {NR_WAKING})) && wait=1 || wait=100000
    (echo 0 >/sys/fs/cgroup/service-$i/cgroup.procs
     while :; do read -rt $wait || :; done <>never) &>/dev/null &
    services+=($!)
done
"""
# With no $options there is no recorder.
_RECORDER = """export WPLAT_DEBUG_PATH=
mkdir folder
size() { du -sb folder | cut -f1; }
stop() {
    peak=0
    if [ "$options" ]; then
        peak=$(awk '/^VmHWM/ { print $2 * 1024 }' /proc/$recorder/status)
        kill $recorder; wait $recorder
    fi
    kill ${services[@]}; rm -r folder never
}
if [ "$options" ]; then
    wplat record --engine module -o folder $options &>/dev/null &
    recorder=$!
fi
sleep $warm_up
"""
_IDLE = f"""
bytes=$(size); sleep {IDLE_SECONDS}; bytes=$(($(size) - bytes))
stop
echo $bytes $peak
"""
# As in guest_build.py, a loop takes up any waits, and its own time is then taken off.
_BUSY = """
chrt --idle 0 sh -c 'while :; do :; done' &
loop=$!
busy() { read spun rest </proc/$loop/schedstat; echo $((${EPOCHREALTIME/./} - spun / 1000)); }
build() { rm -f root/lua/*.[oa]; chroot root make -C lua -s a BASE_O="$*"; }
build lzio.o; sleep 1
bytes=$(size); before=$(busy)
build lapi.o lcode.o ldo.o lgc.o lparser.o lstrlib.o ltable.o
took=$(($(busy) - before)); bytes=$(($(size) - bytes))
kill $loop
stop
echo $took $bytes $peak
"""


def unit_options() -> str:
    lines = (CHECKOUT / "systemd/wplat.default").read_text().splitlines()
    (setting,) = (line for line in lines if line.startswith("WPLAT_OPTIONS="))
    return shlex.split(setting)[0].partition("=")[2]


def _run(guest: CountingGuest, script: str, options: str) -> list[float]:
    done = guest.run(f"options={shlex.quote(options)} warm_up={WARM_UP_SECONDS}\n"
                     + _SERVICES + _RECORDER + script, timeout=3600)
    return [float(word) for word in done.stdout.splitlines()[-1].split()]


def idle(guest: CountingGuest, options: str) -> tuple[float, float, float]:
    """The percentage of the CPU that is in use, bytes a second, and the recorder's peak memory."""
    # The kernel takes the interrupts of an idle CPU for idle time, so QEMU is asked.
    before = guest.instructions()
    size, peak = _run(guest, _IDLE, options)
    seconds = (guest.instructions() - before) / 1e9
    return 100 * seconds / (WARM_UP_SECONDS + IDLE_SECONDS), size / IDLE_SECONDS, peak


def busy(guest: CountingGuest, options: str) -> tuple[float, float, float]:
    """The seconds that a build takes, and the same."""
    microseconds, size, peak = _run(guest, _BUSY, options)
    return microseconds / 1e6, size / microseconds * 1e6, peak


def measure() -> Iterator[Figure]:
    options = unit_options()
    with CountingGuest() as guest:
        install_lua(guest)
        # The first run of each program reads it from the host.
        guest.run(f"wplat record -q --engine module -o /tmp/first {options} -d 1; du -s /tmp/first")
        bare, _, _ = idle(guest, "")
        used, rate, peak = idle(guest, options)
        yield Figure("Idle: the CPU in use with no recorder", "%", bare)
        yield Figure("Idle: added by the recorder", "%", used - bare, most=0.5)
        yield Figure("Idle: written in a day", "MB", rate * 86400 / 1e6, most=100)
        yield Figure("Idle: the recorder's peak memory", "MB", peak / 1e6)
        bare, _, _ = busy(guest, "")
        took, rate, peak = busy(guest, options)
        yield Figure("Busy: the build alone, in instructions", "billion", bare)
        yield Figure("Busy: added by the recorder", "%", 100 * (took / bare - 1), most=0.5)
        yield Figure("Busy: written in a day", "MB", rate * 86400 / 1e6)
        yield Figure("Busy: the recorder's peak memory", "MB", peak / 1e6)
