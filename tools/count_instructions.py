#!/usr/bin/env python3
"""Counts the GPU instructions that float32 Pow and Pow_bp take for an element, on aligned arrays of everyday values.

It reads `cuobjdump -sass` on standard input. In each kernel it finds the shortest way from the entry to an exit that
calls nothing, and makes a group's 16-byte loads and stores and its table look-ups.
"""

import re
import sys
from collections import deque

GROUP = 4
TABLE_LOADS = 2 * GROUP
MARKS = ("LDG.E.128", "STG.E.128", "LDG.E.64.CONSTANT", "DADD")
CASES = [
    ("Pow", "ForwardINS3_3PowEEEfL", (2, 1, TABLE_LOADS, 0)),
    ("Pow with a scalar", "ForwardINS3_3PowEEEfL", (1, 1, TABLE_LOADS, 0)),
    ("Pow_bp", "BackwardINS3_3PowELb1ELb1EEEfL", (3, 2, TABLE_LOADS, 0)),
    ("Pow_bp with a row", "BackwardINS3_3PowELb1ELb1EEEfL", (3, 1, TABLE_LOADS, GROUP)),
]


def shortest_way(code: dict[int, str], wanted: tuple[int, ...]) -> int:
    start = (0, (0,) * len(MARKS))
    lengths = {start: 1}
    queue = deque([start])
    while queue:
        address, seen = state = queue.popleft()
        text = code.get(address, "CALL")
        conditional = text.startswith("@") or re.search(r"BRA\S* !?U?P", text) is not None
        if "EXIT" in text and seen == wanted:
            return lengths[state]
        successors = []
        if conditional or not re.search("BRA|EXIT|CALL", text):
            counts = tuple(count + (mark in text) for count, mark in zip(seen, MARKS, strict=True))
            successors += [(address + 16, counts)] + ([(address + 16, seen)] if conditional else [])
        if target := re.search(r"BRA.* 0x([0-9a-f]+)", text):
            successors.append((int(target[1], 16), seen))
        for successor in successors:
            if successor not in lengths and all(a <= b for a, b in zip(successor[1], wanted, strict=True)):
                lengths[successor] = lengths[state] + 1
                queue.append(successor)
    raise SystemExit("no way through the kernel has these loads and stores")


def main() -> None:
    kernels = sys.stdin.read().split("Function :")
    for name, mangled, wanted in CASES:
        listing = next(kernel for kernel in kernels[1:] if mangled in kernel.split()[0])
        code = {int(at, 16): text for at, text in re.findall(r"/\*([0-9a-f]{4,})\*/\s+(.*?);", listing)}
        print(f"{name}: {shortest_way(code, wanted) / GROUP:.0f} instructions for an element")


if __name__ == "__main__":
    main()
