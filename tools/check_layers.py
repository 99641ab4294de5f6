"""Checks that each source of the library includes only from its own layer and from those before it."""

import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

# The layers, lowest first. A file belongs to the longest entry that its path starts with.
LAYERS = [
    "optable/",
    "include/",
    "libnd4j/",
    "loops/lanes/",
    "loops/shards/Shards.h",  # Only the shards' names, which a functor's id needs.
    "loops/kernels/",
    "loops/math/",
    "loops/shards/",
    "loops/cpu/",
    "loops/program/",
    "cuda/runtime/",
    "cuda/kernels/",
    "cuda/elementwise/",
    "cuda/rows/",
    "cuda/products/",
    "cuda/ops/",
    "cuda/",
    "ops/",
    "graph/model/",
    "graph/autodiff/",
    "graph/passes/",
    "graph/runtime/",
    "graph/tape/",
    "formats/",
    "fitting/",
    "blas/",
    "cli/",
    "jvm/",
]

# These folders reach a GPU only through the back end's interface, so they include nothing from cuda/.
WITHOUT_CUDA = ("ops/", "graph/", "formats/", "fitting/")

SUFFIXES = (".h", ".inc", ".c", ".cpp", ".cu")
INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)[">]')


def layer_of(path: str) -> str | None:
    return max((layer for layer in LAYERS if path.startswith(layer)), key=len, default=None)


def resolve(name: str, source: str) -> str | None:
    """The path in the repository of the file that `source` includes as `name`, or None for another project's."""
    for folder in ((ROOT / source).parent, ROOT, ROOT / "include"):
        candidate = (folder / name).resolve()
        if candidate.is_file() and candidate.is_relative_to(ROOT):
            return candidate.relative_to(ROOT).as_posix()
    return None


def findings_in(source: str) -> Iterator[str]:
    own = layer_of(source)
    if own is None:
        yield f"{source}: its folder is missing from LAYERS in tools/check_layers.py"
        return
    for number, line in enumerate((ROOT / source).read_text().splitlines(), start=1):
        match = INCLUDE.match(line)
        included = resolve(match[1], source) if match else None
        if included is None:
            continue
        other = layer_of(included)
        if other is None:
            yield f"{source}:{number}: includes {included}, which is in no layer"
        elif LAYERS.index(other) > LAYERS.index(own):
            yield f"{source}:{number}: includes {included}, but {other} comes after {own}"
        elif other == "cuda/" and source.startswith(WITHOUT_CUDA):
            yield f"{source}:{number}: includes {included}, but {own} must not depend on cuda/"


def main() -> int:
    folders = sorted({layer.split("/")[0] for layer in LAYERS})
    command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", *folders]
    paths = subprocess.check_output(command, cwd=ROOT, text=True).split("\0")
    sources = [path for path in paths if path.endswith(SUFFIXES) and (ROOT / path).exists()]
    findings = [finding for source in sources for finding in findings_in(source)]
    for finding in findings:
        print(finding, file=sys.stderr)
    return 1 if findings or not sources else 0


if __name__ == "__main__":
    sys.exit(main())
