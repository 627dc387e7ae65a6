# SPDX-License-Identifier: GPL-2.0-only
"""top on the module, against what the workload measured for itself."""

import re

from support import intervals, near, totals

# Reading the kernel's symbols takes an emulated CPU seconds.
LIGHT = "export LIGHT='-F 99 -e cpu-clock:u'"


def test_intervals_add_up_to_the_known_answer(lab):
    lab.run(LIGHT + """
        cgroups one two
        stage one cgroup=one pin=1 hold solo=alone:1.5
        stage two cgroup=two pin=2 hold fork=2 [ pin=2 spin=pair:1.5 ] join
        wplat top --engine module --cgroup one,two --json --delay 0.5 $LIGHT >printed &
        top=$!
        until grep -q scopes printed; do kill -0 $top; sleep 0.1; done
        go one two
        wait $one $two
        kill -INT $top
        wait $top
    """)
    ones, twos = zip(*intervals((lab.folder / "printed").read_text(), "module"))
    assert {scope["name"] for scope in ones} == {"one"} and not ones[0]["rows"]
    for scopes, name in (ones, "alone"), (twos, "pair"):
        assert sum(totals(scope)[name] for scope in scopes) == near(lab.played.wall(name), 0.05)
    assert sum(totals(scope, field="cpu_ns")["pair"] for scope in twos) == near(
        sum(span.end - span.begin for span in lab.played.named("pair")), 0.05)
    assert any(totals(scope, "sym")["serial_work"] for scope in ones)
    assert not any(totals(scope, "sym")["parallel_work"] for scope in ones)


def test_the_live_view_of_each_cgroup(lab):
    lab.run(LIGHT + """
        export LANG=C.UTF-8
        tmux() { command tmux -f /dev/null -S socket "$@"; }
        shows() {
            local deadline=$((SECONDS + 240))
            until tmux capture-pane -p >"$1" && grep -q "$2" "$1"; do
                ((SECONDS < deadline)) || { cat "$1" >&2; false; }
                sleep 0.5
            done
        }
        trap 'tmux kill-server' EXIT
        cgroups busy
        play cgroup=busy pin=1 solo=alone:600 >/dev/null &
        tmux new-session -d -x 100 -y 30 \\
            'trap : INT; wplat top --engine module --per cgroup $LIGHT; echo "gave $?"; read _'
        shows first 'alone$'
        tmux send-keys / serial_work Enter
        shows found '^ busy: .* elapsed'
        shows found ' serial_work$'
        tmux send-keys C-c
        shows last gave
        tmux display -p '#{alternate_on}#{cursor_flag}' >modes
    """)
    first, found, last, modes = ((lab.folder / name).read_text()
                                 for name in ("first", "found", "last", "modes"))
    assert "module engine" in first and re.search(r" 1\.0  ▾ busy\n.* 1\.0    . alone\n", first)
    assert "[/serial_work]" in found
    assert "gave 0" in last and "Latency" not in last and modes == "01\n"
