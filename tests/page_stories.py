# SPDX-License-Identifier: GPL-2.0-only
"""Recordings for the tests of the page's views, and what the command line says of them."""

import json
import shutil
from collections import Counter
from pathlib import Path
from typing import Any

from span_story import Server, Wait, Work
from story import Story
from support import ROOT, WORKLOADS, wplat

MARKUP = "</script><img src=x onerror=alert(1)>&amp;"
COMM = "<b>x</b>&lt;"  # a command has 15 bytes at most
# `shop 1200`, and `shop 1200 unlocked`, with `record --span serve` on the module in a guest.
SHOP = ROOT / "tests/fixtures/shop-module.wplat"
SHOP_UNLOCKED = ROOT / "tests/fixtures/shop-unlocked-module.wplat"


def scope_of(*args: object) -> Any:
    """The first scope in the JSON of a verb."""
    return json.loads(wplat(*args, "--json").stdout)["scopes"][0]


def notes_of(*args: object) -> list[str]:
    return [line.removeprefix("wplat: ") for line in wplat(*args).stderr.splitlines()
            if line.startswith("wplat: ") and not line.startswith("wplat: warning")]


def folded(path: Path, *args: object) -> Counter[str]:
    """Microseconds by stack."""
    lines = wplat("export", "-i", path, "--format", "folded", "-o", "-", *args).stdout.splitlines()
    return Counter({stack: int(us) for stack, us in (line.rsplit(" ", 1) for line in lines)})


def drawn(page: Any, table: str) -> Counter[str]:
    """The same, from the frames that the page has for a flame graph. Only in Chromium."""
    frames = page.driver.execute_async_script(f"""
        const done = arguments[0], data = document.getElementById("data-" + address.get("slow"));
        unpack(byId("data").textContent)
            .then(whole => data ? unpack(data.textContent, whole) : whole).then(recording => {{
                const [scope] = recording.scopes;
                const {{ tree, columns }} = framesOf(recording, "{table}", scope.{table});
                const path = node => node ? [...path(tree.parents[node]), tree.names[node]] : [];
                done(tree.names.map((_, node) => [path(node), columns.self[node]]));
            }});""")
    stacks: Counter[str] = Counter()
    for stack, ns in frames:
        stacks[";".join(name.replace(";", ":") for name in stack)] += ns
    return Counter({stack: round(ns / 1000) for stack, ns in stacks.items()})


def shop_on_perf(folder: Path) -> Path:
    shop = shutil.copy(WORKLOADS / "shop", folder)
    wplat("record", "--engine", "perf", "--span", "serve", "--", shop, 1200, cwd=folder)
    return folder / "wplat.data"


def marked_up_server(path: Path, held: int = 40) -> Path:
    """300 requests of 2 ms, one each 4 ms. Three more queue behind a lock, and one for a CPU."""
    server = Server(MARKUP.encode())
    lock = server.object("mutex", MARKUP)
    worker, holder, at = server.thread("worker"), server.thread(COMM), 1
    for number in range(304):
        steps: list[Work | Wait] = [Work(2, "parse")]
        if number in (50, 150, 250):
            holder.sleeps().runs(at, at + 1 + held + number // 50, calls=("main", MARKUP))
            steps = [Work(1), Wait(held + number // 50, MARKUP, "futex", lock, holder), Work(1)]
        elif number == 100:
            steps = [Work(1), Wait(1, delay=20, behind={f"/{COMM}": 20}), Work(1)]
        at = server.request(worker, at, *steps) + 2
    return server.finish(path, 1500)


def build(path: Path, slow: int = 300, packer: str = "xz app") -> Path:
    """Three compiles one after another, a link and a packer."""
    story = Story(cpus=1)
    make, at = story.start("make -j1", 0).runs(0, 10), 10
    for line, ms, reads, writes in [
            (f"gcc -c '{COMM}.c'", slow, "", "a.o"), ("gcc -c b.c", 200, "", "b.o"),
            ("gcc -c c.c", 100, "", "c.o"), ("ld -o app a.o b.o c.o", 50, "a.o b.o c.o", "app"),
            (packer, 80, "app", "app.xz")]:
        calls = ["main", MARKUP if writes == "a.o" else "work"]
        step = story.start(line, at, make).runs(at, at + ms, calls=calls).uses(reads, writes)
        make.runs(at + ms, at + ms + 1, step)
        at += ms + 1
    return story.finish(path, at)
