"""Checks that each source of a unity build also compiles by itself, and leaks no enumerators into the files after it.

Usage: check_sources_alone.py BUILD_FOLDER
"""

import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

# clang-format indents all that is inside a function or a class.
LEAK = re.compile(r"^using enum .*", re.MULTILINE)


@dataclass(frozen=True)
class Source:
    path: Path
    # The compiler, and the flags of the unity file that includes the source.
    command: list[str]
    folder: str


def joined_sources(build: Path) -> list[Source]:
    """The sources that share a unity file with others. A source of several targets is listed once."""
    sources: dict[str, Source] = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        unit = Path(entry["file"])
        if not unit.name.startswith("unity_"):
            continue
        members = re.findall(r'^#include "(.*)"', unit.read_text(), re.MULTILINE)
        words = shlex.split(entry["command"])
        for member in members if len(members) > 1 else []:
            sources.setdefault(member, Source(Path(member), words[: words.index("-o")], entry["directory"]))
    return list(sources.values())


def findings_in(source: Source) -> str:
    findings = "".join(
        f"{source.path}: '{leak}' reaches the later files of a unity build; move it into a function\n"
        for leak in LEAK.findall(source.path.read_text())
    )
    command = [*source.command, "-fsyntax-only", str(source.path)]
    result = subprocess.run(command, cwd=source.folder, capture_output=True, text=True)
    if result.returncode != 0:
        findings += f"{source.path} does not compile by itself:\n{result.stderr}"
    return findings


def main() -> int:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    sources = joined_sources(Path(sys.argv[1]))
    if not sources:
        sys.exit(f"{sys.argv[1]} is not a unity build")
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        findings = "".join(pool.map(findings_in, sources))
    print(findings, end="", file=sys.stderr)
    return 1 if findings else 0


if __name__ == "__main__":
    sys.exit(main())
