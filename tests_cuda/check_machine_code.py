#!/usr/bin/env python3
"""Checks what a GPU's speed depends on in the sm_90 machine code of libnd4jcuda.so, and prints the figures.

It needs cuobjdump and nvdisasm, and no GPU. Its status is 77 if they or that code are missing.
"""

import re
import shutil
import subprocess
import sys
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

SKIPPED = 77
INSTRUCTION_BYTES = 16
Code = dict[int, str]
"""A kernel's instructions, by their addresses."""

# A dense kernel's name ends with its types, its repeated input and its functor's cost.
CHEAP = r"^DenseKernel<.*, (float|b?float16), \w[\w ]*, -?\d, 1>$"
OF_FLOATS = r"^DenseKernel<.*(Identity|, float|, bfloat|, double)"
NORMS = r"^MapRows<(Normalized|Softmax|LogSoftmax)"
MOST_REGISTERS = {"cheap dense kernels of float32 and 16-bit floats": (CHEAP, 40), "norms and softmax": (NORMS, 96)}
MUST_NOT_SPILL = (CHEAP, NORMS, r"^DenseKernel<\w+<(WithShortForms<)?Pow\b")
FEWEST_LOADED_BYTES = 64

LOAD, STORE, LOOK_UP = r"LDG.E.128 ", r"STG.E.128 ", r"LDG.E.64.CONSTANT"
SHUFFLES_IN_A_WARP = 5


@dataclass(frozen=True)
class Budget:
    """A thread's way through a kernel: the shortest that calls nothing, and has so many of each marked instruction."""

    name: str
    kernel: str
    elements: int
    marks: dict[str, int]
    most: int
    """Instructions for an element."""


BUDGETS = [
    Budget("add", "DenseKernel<Forward<Add>, float, float, -1,", 8, {LOAD: 4, STORE: 2}, 6),
    Budget("add in float16", "DenseKernel<Forward<Add>, float16, float16, -1,", 16, {LOAD: 4, STORE: 2}, 6),
    Budget(
        "softmax",
        "MapRows<Softmax, TeamRow<float, HeldElements<Softmax, float, 4>",
        32,
        {LOAD: 8, STORE: 8, LOOK_UP: 32},
        55,
    ),
    Budget(
        "Pow with a scalar",
        "DenseKernel<Forward<WithShortForms<Pow, ShortPow> >, float, float,",
        16,
        {LOAD: 4, STORE: 4, LOOK_UP: 32},
        65,
    ),
    Budget("Pow on two arrays", "DenseKernel<Forward<Pow>, float, float, -1,", 8, {LOAD: 4, STORE: 2, LOOK_UP: 16}, 85),
]


def output_of(*command: str, given: str | None = None) -> str:
    return subprocess.run(command, input=given, text=True, check=True, capture_output=True).stdout


def kernel_names(symbols: list[str], function: str = "entry") -> list[str]:
    """The template argument of each symbol that is this function's, without namespaces; and otherwise nothing."""
    demangled = re.sub(
        r"\b(sd|cuda|device)::|\(anonymous namespace\)::", "", output_of("c++filt", given="\n".join(symbols))
    )
    return [
        found[1] if (found := re.match(rf"void {function}<(.*?) ?>\(", line)) else "" for line in demangled.split("\n")
    ]


def successors(address: int, text: str) -> Iterator[tuple[int, bool]]:
    """Where a thread may go next, and whether the instruction has then had its effect."""
    if text.startswith("@") or re.search(r"BRA(\.DIV|\S* !?U?P)", text):
        yield address + INSTRUCTION_BYTES, False
    if target := re.search(r"BRA.* 0x([0-9a-f]+)", text):
        yield int(target[1], 16), True
    elif not re.search("EXIT|CALL|BRX|RET", text):
        yield address + INSTRUCTION_BYTES, True


def shortest_way(code: Code, marks: dict[str, int]) -> int:
    wanted = tuple(marks.values())
    start = (0, (0,) * len(marks))
    lengths, queue = {start: 1}, deque([start])
    while queue:
        address, seen = state = queue.popleft()
        text = code[address]
        if "EXIT" in text and seen == wanted:
            return lengths[state]
        for following, has_effect in successors(address, text):
            counts = tuple(count + (has_effect and mark in text) for count, mark in zip(seen, marks, strict=True))
            if (following, counts) not in lengths and all(a <= b for a, b in zip(counts, wanted, strict=True)):
                lengths[following, counts] = lengths[state] + 1
                queue.append((following, counts))
    raise SystemExit("no way through the kernel has these loads and stores")


def butterflies(code: Code) -> int:
    """The instructions of the loops that shuffle, which the shortest way passes by, for a row that has a warp."""
    total = 0
    for address, text in code.items():
        for target, _ in successors(address, text):
            body = [code[at] for at in range(target, address + 1, INSTRUCTION_BYTES)]
            if any("SHFL" in one for one in body) and not any("EXIT" in one or "STG" in one for one in body):
                total += SHUFFLES_IN_A_WARP * len(body)
    return total


def loaded_bytes(code: Code, address: int, pending: frozenset[int] = frozenset(), loaded: int = 0) -> int:
    """The fewest bytes that a thread has loaded when it first uses some, on any way from the address."""
    while True:
        text = code[address]
        registers = [int(number) for number in re.findall(r"\bR(\d+)", text)]
        is_load = "LDG" in text
        if pending.intersection(registers[1:] if is_load else registers) or "STG" in text:
            return loaded
        if is_load:
            bits = int(width[1]) if (width := re.search(r"LDG\.E\.[US]?(\d+)", text)) else 32
            pending |= frozenset(range(registers[0], registers[0] + max(bits // 32, 1)))
            # A load that a thread may skip counts for nothing.
            loaded += 0 if text.startswith("@") else bits // 8
        ways = {following for following, _ in successors(address, text)}
        if len(ways) != 1:
            return min((loaded_bytes(code, way, pending, loaded) for way in ways), default=loaded)
        address = ways.pop()


def loaded_by_packs(code: Code) -> int:
    """A dense kernel's first branch parts the threads that take packs from those that take the last few elements."""
    branch = next(address for address, text in code.items() if "BRA" in text)
    return max(loaded_bytes(code, way) for way, _ in successors(branch, code[branch]))


def machine_code(library: str, symbols: list[str]) -> Iterator[tuple[str, Code]]:
    wanted = set(symbols)
    for part in output_of("cuobjdump", "-sass", "-arch", "sm_90", library).split("Function : ")[1:]:
        if (symbol := part[: part.index("\n")]) in wanted:
            yield symbol, {int(at, 16): text for at, text in re.findall(r"/\*([0-9a-f]{4,})\*/ +(.*?);", part)}


def failures(library: str, resources: list[tuple[str, str, str]]) -> Iterator[str]:
    symbols = [symbol for symbol, _, _ in resources]
    names = dict(zip(symbols, kernel_names(symbols), strict=True))

    # nvcc reads a file twice, and where the two readings differ it says nothing. The launch then fails.
    launched = set(kernel_names(output_of("nm", "--format=just-symbols", library).split()))
    for name in launched ^ set(names.values()):
        yield f"{name} is not both compiled and launched"

    for title, (pattern, most) in MOST_REGISTERS.items():
        registers = max(int(count) for symbol, count, _ in resources if re.search(pattern, names[symbol]))
        print(f"Registers of {title}: at most {registers}")
        if registers > most:
            yield f"{title} take more than {most} registers"
    for symbol, _, stack in resources:
        if int(stack) > 0 and any(re.search(pattern, names[symbol]) for pattern in MUST_NOT_SPILL):
            yield f"{names[symbol]} spills {stack} bytes"

    loads: list[int] = []
    budgets = list(BUDGETS)
    for symbol, code in machine_code(library, [s for s in symbols if names[s].startswith(("Dense", "MapRows"))]):
        name = names[symbol]
        # Some results depend on no array, such as the gradient of floor.
        pack = "LDG.E.128 " if "double" in name else "LDG.E.(64|128) "
        if re.search(OF_FLOATS, name) and any(re.search(pack, text) for text in code.values()):
            loads.append(loaded_by_packs(code))
            if loads[-1] < FEWEST_LOADED_BYTES:
                yield f"{name} loads only {loads[-1]} bytes before it uses some"
        for budget in [one for one in budgets if name.startswith(one.kernel)]:
            budgets.remove(budget)
            count = (shortest_way(code, budget.marks) + butterflies(code)) / budget.elements
            print(f"Instructions for an element of {budget.name}: {count:.1f}")
            if count > budget.most:
                yield f"{budget.name} takes more than {budget.most} instructions"
    print(f"Bytes that a thread loads before its first use, in {len(loads)} dense kernels: at least {min(loads)}")
    yield from (f"there is no kernel for {budget.name}" for budget in budgets)


def main() -> int:
    library = sys.argv[1]
    if not (shutil.which("cuobjdump") and shutil.which("nvdisasm")):
        print("Skipped: cuobjdump and nvdisasm are not on the PATH")
        return SKIPPED
    usage = output_of("cuobjdump", "-res-usage", "-arch", "sm_90", library)
    resources = re.findall(r"Function (\S+):\s+REG:(\d+) STACK:(\d+)", usage)
    if not resources:
        print("Skipped: the library has no code for sm_90")
        return SKIPPED
    found = list(failures(library, resources))
    print(*(f"FAILED: {failure}" for failure in found), sep="\n", end="\n" if found else "")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
