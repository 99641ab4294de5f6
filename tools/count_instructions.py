#!/usr/bin/env python3
"""Counts the sm_90 instructions that float32 Pow and Pow_bp take for an element of aligned arrays.

It compiles each kernel with nvcc, and finds the shortest way from its entry to an exit that calls nothing, and makes
the loads, stores and other marked instructions of a group of elements. It needs nvcc and cuobjdump.
"""

import re
import subprocess
import tempfile
from collections import deque
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
GROUP = 4
MARKS = ("LDG.E.128", "STG.E.128", "LDG.E.64.CONSTANT", "DADD", "FRND")
"""Loads, stores, table look-ups, the terms of a sum, and tests for a whole exponent."""
POW = "Forward<Pow>, float, 1, false"
POW_BP = "Backward<Pow, true, true>, float, 3, true"
CASES = [
    ("Pow", POW, (2, 1, 2 * GROUP, 0, 0)),
    ("Pow with negative bases", POW, (2, 1, 2 * GROUP, 0, 2 * GROUP)),
    ("Pow with a scalar", "Forward<PowByScalar>, float, 1, false", (1, 1, 2 * GROUP, 0, 0)),
    *(
        (f"Pow to the {y:g}", f"Forward<ShortPow<{2 * y:g}>>, float, 1, false", (1, 1, 0, 0, 0))
        for y in (2, 3, 8, -2, -0.5)
    ),
    ("Pow_bp", POW_BP, (3, 2, 2 * GROUP, 0, 0)),
    ("Pow_bp with negative bases", POW_BP, (3, 2, 2 * GROUP, 0, 2 * GROUP)),
    ("Pow_bp with a row", POW_BP, (3, 1, 2 * GROUP, GROUP, 0)),
    ("Pow_bp to the 2", "Backward<ShortPow<4>, true, false>, float, 1, false", (2, 1, 0, 0, 0)),
]


def machine_code(kernel: str) -> dict[int, str]:
    with tempfile.TemporaryDirectory() as folder:
        source, binary = Path(folder, "kernel.cu"), Path(folder, "kernel.cubin")
        source.write_text(f"""#include "cuda/kernels/ElementEntry.h"
            #include "loops/math/ShortPowers-inl.h"
            using namespace sd::device;
            using Kernel = sd::cuda::ElementKernel<{kernel}>;
            template __global__ void sd::cuda::elements<Kernel>(const __grid_constant__ sd::cuda::Launch);""")
        flags = ["-std=c++20", "-arch=sm_90", "-DSD_DEVICE_MATH", "--fmad=false", "--expt-relaxed-constexpr"]
        subprocess.run(["nvcc", *flags, "-I.", "-Iinclude", "-cubin", source, "-o", binary], cwd=ROOT, check=True)
        listing = subprocess.check_output(["cuobjdump", "-sass", binary], text=True)
    listing = next(part for part in listing.split("Function :")[1:] if "elements" in part.split()[0])
    return {int(at, 16): text for at, text in re.findall(r"/\*([0-9a-f]{4,})\*/\s+(.*?);", listing)}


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
    for name, kernel, wanted in CASES:
        print(f"{name}: {shortest_way(machine_code(kernel), wanted) / GROUP:.0f} instructions for an element")


if __name__ == "__main__":
    main()
