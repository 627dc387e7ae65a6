# SPDX-License-Identifier: GPL-2.0-only
"""The spans that programs/spans/shapes.c has on every machine."""

from stored_spans import ABANDONED, NESTED, TAIL_CALL

ROUNDS, NAP = 20, 1_000_000
ORDER = "usdt:shop:order__start..usdt:shop:order-done"
# For each span: how many end with each set of flags, and the time that each must include.
PORTABLE: dict[str, tuple[dict[int, int], int]] = {
    "only_returns": ({0: ROUNDS}, 0),
    "recurses": ({0: ROUNDS, NESTED: 3 * ROUNDS}, 0),
    "jumps_on": ({0: ROUNDS}, NAP),
    "jumps_out": ({0: 2 * ROUNDS}, NAP),
    "jumps_by_pointer": ({0: ROUNDS}, NAP),
    "escapes_and_jumps_out": ({TAIL_CALL: ROUNDS}, 0),
    "switches": ({0: ROUNDS}, 0),
    "has_cold_part": ({0: ROUNDS}, 0),
    "cloned": ({0: ROUNDS}, 0),
    "may_longjmp": ({0: ROUNDS // 2, ABANDONED: ROUNDS // 2}, 0),
    "sometimes_inlined": ({0: ROUNDS}, 0),
    "never_called": ({}, 0),
    "chosen": ({0: ROUNDS}, 0),
    "in_library": ({0: ROUNDS}, 0),
    "jumps_to_jumper..jumps_by_pointer": ({0: ROUNDS}, NAP),
    ORDER: ({0: ROUNDS}, NAP),
}
