"""Runs clang-tidy on the sources, or on those under each PATH. Usage: tidy.py BUILD_FOLDER [PATH...]

Most of the time for one file goes into the standard headers, so files with the same flags are checked in batches. A
batch is their text joined, since clang-analyzer and several checks pass over whatever comes in by #include.

A file that passes leaves a stamp in the user's cache, named by a digest of all that the result depends on.
"""

import functools
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
STAMPS = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "podberth-tidy")
TIDY = "clang-tidy-22"
BATCH_SIZE = 16
# With its default budget the analyzer takes three times as long, nearly all of it inside the standard library. And by
# default it skips a function that it has followed a call into, which in a batch is most of them.
ANALYZER = ["-Xclang", "-analyzer-config", "-Xclang", "max-nodes=10000", "-Xclang", "-analyzer-inlining-mode=all"]
# After an #undef, readability-duplicate-include lets a header be included again.
SEPARATOR = "#undef PODBERTH_NEXT_FILE\n"

Flags = tuple[str, ...]


def sources(build: Path) -> dict[Path, Flags]:
    found = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        words = shlex.split(entry["command"])
        # The target's name keeps two libraries with equal flags in separate batches.
        target = re.search(r"CMakeFiles/(.*?)\.dir/", entry["command"])
        assert target
        found[Path(entry["file"])] = (*words[1 : words.index("-o")], f'-DPODBERTH_TARGET="{target[1]}"')
    return found


@functools.cache
def included_by(file: Path) -> list[Path]:
    named = (ROOT / name for name in re.findall(r'^#include "(.*)"', file.read_text(), re.M))
    return [one for one in named if one.is_file()]


def closure(file: Path) -> list[Path]:
    files = [file]
    for one in files:
        files += [header for header in included_by(one) if header not in files]
    return files


@functools.cache
def settings() -> bytes:
    version = subprocess.run([TIDY, "--version"], capture_output=True, check=True).stdout
    return version + (ROOT / ".clang-tidy").read_bytes() + Path(__file__).read_bytes()


def stamp(file: Path, flags: Flags) -> Path:
    # Without the checkout's own path, so that checkouts share their stamps.
    digest = hashlib.sha256(settings() + " ".join([str(file), *flags]).replace(str(ROOT), "").encode())
    for part in closure(file):
        digest.update(part.read_bytes())
    return STAMPS / digest.hexdigest()


def passes(files: list[Path], flags: Flags) -> bool:
    stamps = [stamp(file, flags) for file in files]
    texts = [file.read_text() + SEPARATOR for file in files]
    places = [f"{file}:{line + 1}" for file, text in zip(files, texts, strict=True) for line in range(text.count("\n"))]
    with tempfile.TemporaryDirectory() as folder:
        batch = Path(folder, "batch.cpp")
        batch.write_text("".join(texts))
        command = [TIDY, "--quiet", f"--config-file={ROOT / '.clang-tidy'}", str(batch), "--", *flags, *ANALYZER]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
    if "[clang-diagnostic-error" in result.stdout and len(files) > 1:
        # Two files may use one private name. The result must not depend on which files were due together.
        halves = [passes(files[: len(files) // 2], flags), passes(files[len(files) // 2 :], flags)]
        return all(halves)
    if result.returncode != 0:
        report = result.stdout or result.stderr
        print(re.sub(rf"{re.escape(str(batch))}:(\d+)", lambda found: places[int(found[1]) - 1], report), flush=True)
        return False
    for one in stamps:
        one.touch()
    return True


def main(build: str, *paths: str) -> int:
    everything = sources(Path(build))
    if any(file.parent.name == "Unity" for file in everything):
        sys.exit(f"podberth: {build} hides its sources in unity batches; configure it with -DCMAKE_UNITY_BUILD=OFF")
    chosen: set[Path] = set()
    for path in [Path(one).resolve() for one in paths] or [ROOT]:
        under = [file for file in everything if file.is_relative_to(path)]
        # A header is checked through the first file that includes it.
        under = under or [file for file in everything if path in closure(file)][:1]
        if not under:
            sys.exit(f"podberth: {build} compiles nothing at {path}")
        chosen.update(under)

    STAMPS.mkdir(parents=True, exist_ok=True)
    due = defaultdict(list)
    for file in sorted(chosen):
        if not stamp(file, everything[file]).exists():
            due[everything[file]].append(file)
    batches = [
        (files[at : at + BATCH_SIZE], flags) for flags, files in due.items() for at in range(0, len(files), BATCH_SIZE)
    ]
    batches.sort(key=lambda batch: -len(batch[0]))
    print(f"podberth: clang-tidy on {sum(map(len, due.values()))} of {len(chosen)} files", file=sys.stderr, flush=True)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        outcomes = list(pool.map(lambda batch: passes(*batch), batches))
    return 0 if all(outcomes) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) > 1 else __doc__)
