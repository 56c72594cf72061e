"""What the benchmarks share: a served project, load from wrk, and what a process has used."""

from __future__ import annotations

import http.client
import json
import os
import re
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from subprocess import DEVNULL
from typing import Any, NamedTuple

BENCH = Path(__file__).resolve().parent
WEIR = Path(os.environ.get("WEIR", BENCH.parent / "target/release/weir")).resolve()
TOKEN = "bench"


def spare_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as spare:
        return spare.getsockname()[1]


def cpu_seconds(pid: int) -> float:
    """Of the process and all below it, also those that have ended."""
    try:
        ticks = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:15]
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    except OSError:
        return 0
    return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK") + sum(cpu_seconds(int(child)) for child in children)


class Server:
    """`weir serve`, once it has answered a first request."""

    def __init__(self, weir: Path, project: Path, options: Sequence[str], first: tuple[str, str, object]) -> None:
        self.address = f"127.0.0.1:{spare_port()}"
        began = time.perf_counter()
        command = [weir, "serve", project, "--listen", self.address, *options]
        self.process = subprocess.Popen(command, env={**os.environ, "WEIR_TOKEN": TOKEN}, stdout=DEVNULL, stderr=DEVNULL)
        while self.process.poll() is None:
            self.connection = http.client.HTTPConnection(self.address)
            try:
                self.ask(*first)
                self.start_ms = (time.perf_counter() - began) * 1e3
                return
            except ConnectionRefusedError:
                time.sleep(0.0005)
        raise SystemExit("the server did not start")

    def url(self, path: str) -> str:
        return f"http://{self.address}{path}"

    def ask(self, method: str, path: str, body: object = None) -> Any:
        headers = {"Authorization": f"Bearer {TOKEN}", "Content-Type": "application/json"}
        self.connection.request(method, path, None if body is None else json.dumps(body, separators=(",", ":")).encode(), headers)
        response = self.connection.getresponse()
        answer = response.read()
        if response.status >= 300:
            raise SystemExit(f"{method} {path}: {response.status} {answer.decode()}")
        return json.loads(answer or "null")

    def memory_mb(self, field: str) -> float:
        lines = (Path(f"/proc/{self.process.pid}", name).read_text() for name in ("smaps_rollup", "status"))
        return next(int(line.split()[1]) for line in "".join(lines).splitlines() if line.startswith(field)) / 1024


@contextmanager
def serving(
    weir: Path, project: Path, *options: str, first: tuple[str, str, object] = ("GET", "/api/v1/flows", None)
) -> Iterator[Server]:
    server = Server(weir, project, options, first)
    try:
        yield server
    finally:
        server.process.terminate()
        server.process.wait()


class Load(NamedTuple):
    requests: int
    per_second: float


def wrk(url: str, body: str, seconds: int, clients: int = 64, headers: dict[str, str] | None = None) -> Load:
    """Posts `body` for that long. One failed request ends the benchmark."""
    with tempfile.NamedTemporaryFile("w", suffix=".lua") as script:
        script.write(f'wrk.method, wrk.body = "POST", [==[{body}]==]\n')
        for name, value in {"Content-Type": "application/json", **(headers or {})}.items():
            script.write(f'wrk.headers["{name}"] = [==[{value}]==]\n')
        script.flush()
        command = ["wrk", "-t1", f"-c{clients}", f"-d{seconds}s", "--timeout", "10s", "-s", script.name, url]
        report = subprocess.check_output(command, text=True)
    if "Non-2xx" in report or "Socket errors" in report:
        raise SystemExit(report)
    return Load(int(re.findall(r"(\d+) requests in", report)[0]), float(re.findall(r"Requests/sec: *(\S+)", report)[0]))
