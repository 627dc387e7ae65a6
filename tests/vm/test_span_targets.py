# SPDX-License-Identifier: GPL-2.0-only
"""Spans in files that only a container can see, and in the system's own libraries."""

from collections import Counter

from stacks import build
from stored_spans import StoredSpans

ROUNDS = 20


def test_a_container_that_starts_later(lab):
    build(lab.folder / "built.so", "spans/library", "-shared", "-fPIC")
    build(lab.folder / "built_host", "spans/plugin_host")
    lab.run(f"""
        cgroups box; mkdir private; mkfifo gate
        start wplat.data -a --cgroup box --no-off-cpu --span in_library --span libc:puts 2>notes
        (echo $BASHPID >$CG/box/cgroup.procs
         exec unshare --mount --pid --fork sh -c 'mount -t tmpfs none private && cd private &&
             until grep -q "probing puts" ../notes; do sleep 0.05; done &&
             cp {lab.folder}/built* . && export PLUGIN=./built.so &&
             ./built_host <../gate && ./built_host </dev/null') &
        container=$!
        exec 3>gate
        until grep -q 'probing in_library' notes; do kill -0 $recorder; sleep 0.05; done
        PLUGIN={lab.folder}/built.so {lab.folder}/built_host </dev/null
        exec 3>&-
        wait $container
        finish""")
    lab.report()
    stored, notes = StoredSpans(lab.folder / "wplat.data"), (lab.folder / "notes").read_text()
    assert list(Counter(span.pid for span in stored.whole(0)).values()) == [ROUNDS, ROUNDS]
    assert len(stored.whole(1)) == 2
    assert "private/built.so, which was loaded after the start" in notes
