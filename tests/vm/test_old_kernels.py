# SPDX-License-Identifier: GPL-2.0-only
"""What a kernel cannot give is said, and only there. All else works on both engines."""

import json

import pytest

from lacks import LACKS
from support import totals

pytestmark = [pytest.mark.slow, pytest.mark.matrix]
PHRASES = {"kernel-locks": "the kernel lock that", "ready-sockets": "the socket whose packet"}


def said(text):
    return tuple(name for name, phrase in PHRASES.items() if phrase in text)


@pytest.mark.not_on("6.12-rt", "7.3")
def test_doctor_and_record_say_what_the_kernel_lacks(lab):
    done = lab.run("""
        cp /sys/module/wplat/parameters/lacks .
        wplat doctor --json >doctor
        record --off-cpu -- true""")
    lacks = LACKS[lab.guest.kernel]
    assert tuple((lab.folder / "lacks").read_text().split()) == lacks
    assert said(done.stderr) == lacks
    doctor = json.loads((lab.folder / "doctor").read_text())
    assert doctor["engine"] == "module"
    text = "\n".join(each["text"] for each in doctor["findings"] if each["check"] == "features")
    assert said(text) == lacks
    assert ("no build id" in text) == lab.guest.kernel.startswith("5.10")


@pytest.mark.only_on("5.10")
@pytest.mark.parametrize("engine", ["module", "perf"])
def test_a_short_process_has_names_without_build_ids_from_the_kernel(lab, engine):
    done = lab.run(f"""ENGINE={engine}
        cp $(command -v play) copy
        record -g -- sh -c './copy spin=a:0.3 >played; true'""")
    assert "lack function names" not in done.stderr
    by_object = totals(lab.scope("-s", "dso", engine=engine), "dso")
    assert by_object["copy"] > 0 and "[unknown]" not in dict(by_object.most_common(2))
    assert "spin" in totals(lab.scope("-s", "sym", "--children", engine=engine), "sym")


@pytest.mark.only_on("5.10")
def test_an_event_that_came_later_is_refused_with_its_version(lab):
    done = lab.run("wplat record -e cgroup-switches -- true", check=False)
    assert done.status == 1 and "needs Linux 5.13" in done.stderr
