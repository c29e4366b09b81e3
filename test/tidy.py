"""Runs clang-tidy on each source file by itself, unless it has passed as it is now. Usage: tidy.py BUILD_FOLDER

clang-analyzer sees nothing inside a unity batch, and all files singly take a quarter of an hour. So what has passed is
recorded in .ci/tidy-passed, by a digest of the file, the project headers that it includes, and the settings.
"""

import functools
import hashlib
import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
LEDGER = ROOT / ".ci/tidy-passed"
# With its default budget the analyzer takes three times as long, nearly all of it inside the standard library.
COMMAND = ["clang-tidy-22", "--quiet"]
COMMAND += [f"--extra-arg={word}" for word in ("-Xclang", "-analyzer-config", "-Xclang", "max-nodes=10000")]


@functools.cache
def closure(file: Path) -> frozenset[Path]:
    included = (ROOT / name for name in re.findall(r'^#include "(.*)"', file.read_text(), re.M))
    return frozenset({file}).union(*(closure(one) for one in included if one.is_file()))


def digest(file: Path) -> str:
    summed = hashlib.sha256(" ".join(COMMAND).encode())
    for part in [ROOT / ".clang-tidy", *sorted(closure(file))]:
        summed.update(part.read_bytes())
    return summed.hexdigest()[:16]


def passes(file: Path, build: str) -> bool:
    result = subprocess.run([*COMMAND, "-p", build, file], capture_output=True, text=True, check=False)
    if result.returncode != 0:
        print(result.stdout or result.stderr, flush=True)
    return result.returncode == 0


def main(build: str) -> int:
    files = sorted({Path(entry["file"]) for entry in json.loads(Path(build, "compile_commands.json").read_text())})
    lines = {file: f"{digest(file)} {file.relative_to(ROOT)}" for file in files}
    known = set(LEDGER.read_text().splitlines()) if LEDGER.exists() else set()
    changed = [file for file in files if lines[file] not in known]
    print(f"podberth: clang-tidy on {len(changed)} of {len(files)} files", file=sys.stderr, flush=True)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        outcomes = pool.map(lambda file: passes(file, build), changed)
        failed = {file for file, passed in zip(changed, outcomes, strict=True) if not passed}
    LEDGER.write_text("".join(f"{lines[file]}\n" for file in files if file not in failed))
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
