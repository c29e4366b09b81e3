"""Runs the built programs as a user would."""

import contextlib
import json
import os
import pty
import subprocess
import time
from pathlib import Path

import yaml

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / os.environ.get("PODBERTH_BUILD", "build")
LINTER = BUILD / "podberth"
WEBHOOK = BUILD / "podberth-webhook"
VIYA = ("--profile", "sas-viya")


def run(*command, stdin=None, check=False, timeout=120, **options):
    binary = isinstance(stdin, bytes)
    result = subprocess.run(
        [str(part) for part in command],
        input=stdin if stdin is not None else "",
        capture_output=True,
        text=not binary,
        errors=None if binary else "replace",
        timeout=timeout,
        **options,
    )
    assert not check or result.returncode == 0, f"{command}: {result.stdout}{result.stderr}"
    return result


def podberth(*arguments, **options):
    result = run(LINTER, *arguments, **options)
    assert result.returncode in (0, 1, 2), result.stderr
    return result


def on_a_terminal(*arguments, **environment):
    """What the linter writes to standard output when that is a terminal."""
    ours, theirs = pty.openpty()
    with subprocess.Popen([LINTER, *arguments], stdout=theirs, env={**os.environ, "TERM": "xterm", **environment}):
        os.close(theirs)
        shown = b""
        # A terminal hands its output over in pieces, and fails with EIO after the last.
        with contextlib.suppress(OSError):
            while piece := os.read(ours, 65536):
                shown += piece
    os.close(ours)
    return shown.decode()


def as_json(command, *arguments, **options):
    result = podberth(command, "--format", "json", *arguments, **options)
    assert result.stdout, result.stderr
    return json.loads(result.stdout)


def findings(*arguments, **options):
    return as_json("lint", *arguments, **options)["findings"]


def rules(*arguments, **options):
    return sorted(finding["rule"] for finding in findings(*arguments, **options))


def explain(*arguments, **options):
    return as_json("explain", *arguments, **options)["workloads"]


class Unaliased(yaml.SafeDumper):
    def ignore_aliases(self, data):
        return True


def to_yaml(*objects):
    return yaml.dump_all(objects, Dumper=Unaliased, sort_keys=False, allow_unicode=True)


def from_yaml(text):
    return [document for document in yaml.safe_load_all(text) if document is not None]


def write(path, *contents):
    """Writes text or bytes as they are, and objects as YAML."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    content = contents[0] if isinstance(contents[0], (str, bytes)) else to_yaml(*contents)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def wait_for(condition, what, seconds=60, pause=0.05):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(pause)
    return result
