"""The team service under simulated agents on loopback: `python benchmarks/team.py [--database URL]`.

Each agent has a token, a connection and an event stream of its own, and makes one call a second. Latency
runs from when a call was due, so a stall counts against every call that it delays. Without --database, a
temporary PostgreSQL is used, with fsync on. Exits 1 if an event is lost, repeated or not pushed.
"""

import argparse
import asyncio
import json
import os
import random
import statistics
import subprocess
import sys
import time
from collections import Counter, defaultdict
from contextlib import ExitStack
from pathlib import Path

import msgspec

from pactrun.board import protocol as p
from pactrun.board.footprint import Edit, Footprint, Use
from pactrun.team.roster import open_roster

# Half of the calls write. A real hosted agent's are nearly all reads.
ROUND = ("sync", "mark", "sync", "lease", "sync", "observe", "sync", "mark", "sync", "release")
GRACE_SECONDS = 60


class Read(msgspec.Struct):
    """The part of a reply that is needed here. Skipping the rest leaves the processors to the service."""

    type: str
    cursor: str = ""
    items: list[dict] = []


class Agent:
    def __init__(self, number, token, port):
        self.number, self.name, self._token, self._port = number, f"agent{number}", token, port
        self.cursor, self.pushed = None, 0
        self.marked, self.read = [], Counter()

    async def connect(self):
        self._reader, self._writer = await asyncio.open_connection("127.0.0.1", self._port)

    async def listen(self):
        reader, writer = await asyncio.open_connection("127.0.0.1", self._port)
        writer.write(self._request("GET /v1/events"))
        async for line in reader:
            if line.startswith(b'data: {"position"'):
                self.pushed = json.loads(line[5:])["position"]

    async def call(self, operation):
        request = p.Request(1, os.urandom(8).hex(), operation, self.name, self.cursor)
        self._writer.write(self._request("POST /v1/board", msgspec.json.encode(request)))
        head = await self._reader.readuntil(b"\r\n\r\n")
        body = await self._reader.readexactly(int(head.partition(b"content-length: ")[2].split()[0]))
        if (
            not head.startswith(b"HTTP/1.1 200")
            or (reply := msgspec.json.decode(body, type=Read)).type != "view"
        ):
            sys.exit(f"{self.name} was refused: {body[:300]}")
        self.cursor = reply.cursor
        self.read.update(item["summary"] for item in reply.items if item["type"] == "checkpoint")

    async def work(self, start, seconds, latencies):
        for second in range(seconds):
            kind, due = ROUND[(self.number + second) % len(ROUND)], start + second
            await asyncio.sleep(due - time.monotonic())
            await self.call(self.operation(kind, second))
            latencies[kind].append(time.monotonic() - due)

    def operation(self, kind, second):
        revision, folder = f"{self.number:020x}{second:020x}", f"src/part{self.number}"
        if kind == "mark":
            self.marked.append(f"{self.name} at {second}")
            return p.Mark(self.marked[-1], revision)
        if kind == "observe":
            edits = tuple(Edit(f"{folder}/a.py", "edited", f"f{n}", str(second)) for n in range(10))
            uses = (Use(f"src/part{self.number + 1}/a.py", f"{folder}/a.py", 1, "f0"),)
            return p.Observe(revision, Footprint(edits, uses))
        return {"sync": p.Sync(), "lease": p.Acquire((folder,)), "release": p.Release()}[kind]

    def _request(self, line, body=b""):
        headers = f"Host: localhost\r\nAuthorization: Bearer {self._token}\r\nContent-Length: {len(body)}"
        return f"{line} HTTP/1.1\r\n{headers}\r\n\r\n".encode() + body


async def simulate(agents, seconds):
    for agent in agents:
        await agent.connect()
        await agent.call(p.Join("Work", agent.name))
        await agent.call(agent.operation("observe", seconds))
    streams = [asyncio.create_task(agent.listen()) for agent in agents]
    start, offsets, latencies = time.monotonic() + 2, random.Random(1), defaultdict(list)
    await asyncio.gather(*(agent.work(start + offsets.random(), seconds, latencies) for agent in agents))
    elapsed = time.monotonic() - start
    for agent in agents:
        await agent.call(p.Sync())
    await asyncio.sleep(2)  # For the last push.
    for stream in streams:
        stream.cancel()
    return latencies, elapsed


def report(agents, events, latencies, elapsed):
    every = [each for kind in latencies.values() for each in kind]
    print(f"{len(agents)} agents, {len(every):,} calls, {len(every) / elapsed:.0f} calls a second")
    for kind, times in {"all": every, **dict(sorted(latencies.items()))}.items():
        cuts = statistics.quantiles(times, n=100, method="inclusive")
        print(f"{kind:8} p50 {cuts[49] * 1000:7.1f} ms   p99 {cuts[98] * 1000:7.1f} ms")
    made = Counter(summary for agent in agents for summary in agent.marked)
    facts = (fact for event in events for fact in json.loads(event.data)["facts"])
    stored = Counter(fact["item"].get("summary") for fact in facts if fact["fact"] == "posted")
    writes = 2 * len(agents) + len(every) - len(latencies["sync"])
    checks = {
        f"the journal has one event for each of {writes:,} writes": len(events) == writes,
        f"it has each of {len(made):,} checkpoints once": stored == made,
        "every agent read every checkpoint once": all(agent.read == made for agent in agents),
        "every stream was told of the last event": all(agent.pushed == len(events) for agent in agents),
    }
    for claim, holds in checks.items():
        print(f"{'yes' if holds else 'NO':4}{claim}")
    return all(checks.values())


def temporary_database(stack):
    sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
    from support.postgres import administer, fresh_database

    administer("ALTER SYSTEM SET fsync = on")
    administer("SELECT pg_reload_conf()")
    return stack.enter_context(fresh_database())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--database", metavar="URL", help="a database to spare: a project is left in it")
    parser.add_argument("--agents", type=int, default=200, choices=range(10, 401), metavar="10..400")
    parser.add_argument("--seconds", type=int, default=30, choices=range(2, 181), metavar="2..180")
    options = parser.parse_args()
    with ExitStack() as stack:
        url, project = options.database or temporary_database(stack), f"benchmark-{os.urandom(4).hex()}"
        (roster := stack.enter_context(open_roster(url))).create(project)
        tokens = [roster.issue(project, f"member{number}")[1] for number in range(options.agents)]
        command = [sys.executable, "-m", "pactrun", "team", "serve", "--port", "0"]
        environ = {**os.environ, "PACT_TEAM_DATABASE": url}
        server = stack.enter_context(subprocess.Popen(command, env=environ, stdout=subprocess.PIPE))
        stack.callback(server.terminate)
        port = int(server.stdout.readline().rpartition(b":")[2])
        agents = [Agent(number, token, port) for number, token in enumerate(tokens)]
        print(f"fsync {roster.journal.execute('SHOW fsync')[0][0]}, load average {os.getloadavg()[0]:.1f}")
        try:
            run = asyncio.wait_for(simulate(agents, options.seconds), options.seconds + GRACE_SECONDS)
            latencies, elapsed = asyncio.run(run)
        except TimeoutError:
            sys.exit(f"The service fell more than {GRACE_SECONDS} seconds behind.")
        return report(agents, roster.journal.read(f"board/{project}"), latencies, elapsed)


if __name__ == "__main__":
    sys.exit(not main())
