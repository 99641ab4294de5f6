"""Checks that each source of a unity build also compiles by itself, and leaks no enumerators into the files after it.

The build must be configured with clang.
"""

import argparse
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

# clang-format indents all that is inside a function or a class.
LEAK = re.compile(r"^using enum .*", re.MULTILINE)

# What --precompiled parses once for a target: these headers, and those of a library that the target's flags name.
STANDARD_HEADERS = "algorithm chrono cmath filesystem functional map memory mutex ranges set sstream variant vector"
LIBRARY_HEADERS = {"-DGTEST": "gmock/gmock.h", "eigen3": "Eigen/Core"}


@dataclass(frozen=True)
class Target:
    sources: list[str]
    # The compiler, and the flags of the unity file that includes the sources.
    command: list[str]
    folder: str


def joined_targets(build: Path) -> list[Target]:
    """The targets whose unity file joins several sources. A source of several targets is listed in one."""
    targets = []
    seen: set[str] = set()
    for entry in json.loads((build / "compile_commands.json").read_text()):
        unit = Path(entry["file"])
        members = re.findall(r'^#include "(.*)"', unit.read_text(), re.MULTILINE) if "unity_" in unit.name else []
        if len(members) > 1 and not seen.issuperset(members):
            words = shlex.split(entry["command"])
            sources = [member for member in members if member not in seen]
            targets.append(Target(sources, words[: words.index("-o")], entry["directory"]))
            seen.update(members)
    return targets


def precompile(target: Target, output: str) -> list[str]:
    """Precompiles other projects' headers for a target, and returns the flags that use the result."""
    headers = STANDARD_HEADERS.split()
    headers += [header for flag, header in LIBRARY_HEADERS.items() if flag in " ".join(target.command)]
    source = Path(f"{output}.h")
    source.write_text("".join(f"#include <{header}>\n" for header in headers))
    flags = ["-fpch-instantiate-templates", "-x", "c++-header", str(source), "-o", output]
    subprocess.run([*target.command, *flags], cwd=target.folder, check=True)
    return ["-include-pch", output]


def findings_in(target: Target, flags: list[str], source: str) -> str:
    findings = "".join(
        f"{source}: '{leak}' reaches the later files of a unity build; move it into a function\n"
        for leak in LEAK.findall(Path(source).read_text())
    )
    command = [*target.command, *flags, "-fsyntax-only", source]
    result = subprocess.run(command, cwd=target.folder, capture_output=True, text=True)
    if result.returncode != 0:
        findings += f"{source} does not compile by itself:\n{result.stderr}"
    return findings


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder")
    parser.add_argument(
        "--precompiled",
        action="store_true",
        help="take less time, but miss a lacking include of the standard library, GoogleTest or Eigen",
    )
    options = parser.parse_args()
    targets = joined_targets(options.build)
    if not targets:
        sys.exit(f"{options.build} is not a unity build")
    failed = False
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool, tempfile.TemporaryDirectory() as scratch:
        for target in targets:
            pays = options.precompiled and len(target.sources) > 3 and target.sources[0].endswith(".cpp")
            flags = precompile(target, f"{scratch}/headers.pch") if pays else []
            for findings in pool.map(partial(findings_in, target, flags), target.sources):
                print(findings, end="", file=sys.stderr, flush=True)
                failed = failed or findings != ""
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
