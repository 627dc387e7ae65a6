# SPDX-License-Identifier: GPL-2.0-only
"""The tail of a real service, through the module."""

from span_story import check_shop
from support import WORKLOADS


def test_the_tail_is_explained_with_no_hint(lab):
    lab.run(f"cp {WORKLOADS}/shop .; record --span serve -m 8M -- ./shop 1200 >printed; rm shop")
    spans = check_shop(lab.folder / "wplat.data", (lab.folder / "printed").read_text(), 1200,
                       "module")
    assert spans["causes"][0]["kind"] == "lock"
