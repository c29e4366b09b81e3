"""Times whole commands, and loads servers on loopback."""

import contextlib
import json
import os
import re
import shlex
import socket
import ssl
import subprocess
import time
import urllib.request
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Command = Sequence[str | Path]


def output_of(command: Command) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout


def timings(command: Command, runs: int, work: Path) -> Any:
    report = work / "hyperfine.json"
    options = ["--shell=none", "--ignore-failure", "--warmup=2", f"--runs={runs}", f"--export-json={report}"]
    subprocess.run(["hyperfine", *options, shlex.join(map(str, command))], capture_output=True, check=True)
    return json.loads(report.read_text())["results"][0]


def median_seconds(command: Command, runs: int, work: Path) -> float:
    return float(timings(command, runs, work)["median"])


def cpu_seconds(command: Command, runs: int, work: Path) -> float:
    """The mean of user and system time together."""
    result = timings(command, runs, work)
    return float(result["user"] + result["system"])


def once(command: Command, work: Path) -> tuple[float, float]:
    """Seconds, and peak resident MiB. What it prints is left in work/output."""
    with (work / "output").open("w") as output:
        subprocess.run(["/usr/bin/time", "-f", "%e %M", "-o", work / "time", *command], stdout=output, check=False)
    seconds, kibibytes = (work / "time").read_text().split()[-2:]
    return float(seconds), int(kibibytes) / 1024


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


@dataclass
class Load:
    requests: int
    cpu_microseconds: float  # the server's, for each request
    p99_milliseconds: float


@dataclass
class Service:
    process: subprocess.Popen[bytes]
    port: int
    work: Path

    def fetch(self, path: str, body: bytes | None = None) -> bytes:
        context = ssl.create_default_context(cafile=self.work / "tls/ca.crt")
        opener = urllib.request.build_opener(
            urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=context)
        )
        request = urllib.request.Request(
            f"https://127.0.0.1:{self.port}{path}", body, {"Content-Type": "application/json"}
        )
        with opener.open(request, timeout=30) as response:
            return bytes(response.read())

    def answer(self, path: str, body: bytes) -> Any:
        return json.loads(self.fetch(path, body))["response"]

    def cpu_seconds(self) -> float:
        fields = Path(f"/proc/{self.process.pid}/stat").read_text().rsplit(")", 1)[1].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    def resident_mebibytes(self) -> float:
        pages = int(Path(f"/proc/{self.process.pid}/statm").read_text().split()[1])
        return pages * os.sysconf("SC_PAGE_SIZE") / 2**20

    def load(self, path: str, body: bytes, seconds: int) -> Load:
        """16 kept-alive connections, each sending its next request as soon as it has an answer."""
        (self.work / "body.json").write_bytes(body)
        script = self.work / "post.lua"
        script.write_text(
            'wrk.method = "POST"\nwrk.headers["Content-Type"] = "application/json"\n'
            f'wrk.body = io.open("{self.work / "body.json"}"):read("*a")\n'
            'done = function(summary, latency) print("result", summary.requests, latency:percentile(99)) end\n'
        )
        before = self.cpu_seconds()
        options = ["--threads=1", "--connections=16", f"--duration={seconds}s", "--timeout=10s", f"--script={script}"]
        report = output_of(["wrk", *options, f"https://127.0.0.1:{self.port}{path}"])
        result = re.search(r"result\s+(\d+)\s+(\d+)", report)
        if not result or "Non-2xx" in report or "Socket errors" in report:
            raise RuntimeError(f"some requests failed:\n{report}")
        requests = int(result[1])
        return Load(requests, (self.cpu_seconds() - before) * 1e6 / requests, int(result[2]) / 1000)


@contextlib.contextmanager
def service(command: Command, port: int, work: Path) -> Iterator[Service]:
    with (work / "server.log").open("w") as log, subprocess.Popen(command, stdout=log, stderr=log) as process:
        try:
            for _ in range(200):
                with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.05)
            yield Service(process, port, work)
        finally:
            process.terminate()
