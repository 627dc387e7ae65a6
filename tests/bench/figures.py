# SPDX-License-Identifier: GPL-2.0-only
"""A measurement, its target, and its row in a Markdown table."""

from typing import NamedTuple, Protocol

HEADER = "| What | wplat | perf | Ratio | Target |\n|---|---|---|---|---|"


class Row(Protocol):
    """What a part yields. One whose rows are not figures has a HEADER of its own."""

    @property
    def missed(self) -> bool: ...

    def row(self) -> str: ...


def _number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


class Figure(NamedTuple):
    what: str
    unit: str
    ours: float
    perf: float | None = None
    most: float | None = None
    least: float | None = None
    times_less: float | None = None  # than perf's

    @property
    def missed(self) -> bool:
        return (self.most is not None and self.ours > self.most
                or self.least is not None and self.ours < self.least
                or self.times_less is not None and self.ours * self.times_less > (self.perf or 0))

    def _amount(self, value: float | None) -> str:
        return "" if value is None else f"{_number(value)} {self.unit}".replace(" %", "%").strip()

    def _ratio(self) -> str:
        if self.perf is None or min(self.ours, self.perf) <= 0:
            return ""
        if self.ours > self.perf:
            return _number(self.ours / self.perf)
        return f"1/{_number(self.perf / self.ours)}"

    def _target(self) -> str:
        if self.times_less is not None:
            text = f"at most 1/{self.times_less:g}"
        elif self.most is not None:
            text = f"at most {self._amount(self.most)}"
        elif self.least is not None:
            text = f"at least {self._amount(self.least)}"
        else:
            return ""
        return f"{text}: **missed**" if self.missed else text

    def row(self) -> str:
        cells = (self.what, self._amount(self.ours), self._amount(self.perf), self._ratio(),
                 self._target())
        return f"| {' | '.join(cells)} |"
