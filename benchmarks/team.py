"""The team service under simulated agents on loopback: `python benchmarks/team.py [--beside PYTHON]`.

Each agent has a token, a connection and an event stream of its own, and makes one call a second. Latency
runs from when a call was due, so a stall counts against every call that it delays. The database is a
temporary PostgreSQL, with fsync on. Exits 1 if an event is lost, repeated or not pushed, or if the service
needs more than half of the processor time that the one beside it does.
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

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.postgres import administer, fresh_database

# Half of the calls write. A real hosted agent's are nearly all reads.
ROUND = ("sync", "mark", "sync", "lease", "sync", "observe", "sync", "mark", "sync", "release")
GRACE_SECONDS = 60
# Run by the Pact that is measured, so that the database is in its format.
ENROL = """
import sys
from pactrun.team.roster import open_roster
with open_roster(sys.argv[1]) as roster:
    roster.create("shop")
    print(*(roster.issue("shop", f"member{number}")[1] for number in range(int(sys.argv[2]))))
"""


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


def processor_seconds(services):
    fields = (Path(f"/proc/{each.pid}/stat").read_text().rpartition(")")[2].split() for each in services)
    return sum(int(each[11]) + int(each[12]) for each in fields) / os.sysconf("SC_CLK_TCK")


async def simulate(agents, seconds, services):
    for agent in agents:
        await agent.connect()
        await agent.call(p.Join("Work", agent.name))
        await agent.call(agent.operation("observe", seconds))
    streams = [asyncio.create_task(agent.listen()) for agent in agents]
    start, offsets, latencies = time.monotonic() + 2, random.Random(1), defaultdict(list)
    used_before = processor_seconds(services)
    await asyncio.gather(*(agent.work(start + offsets.random(), seconds, latencies) for agent in agents))
    elapsed, used = time.monotonic() - start, processor_seconds(services) - used_before
    for agent in agents:
        await agent.call(p.Sync())
    await asyncio.sleep(2)  # For the last push.
    for stream in streams:
        stream.cancel()
    return latencies, elapsed, used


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


def measure(python, agent_count, seconds, service_count=1):
    """The services' processor time for each call, in seconds, and whether every event arrived."""
    with ExitStack() as stack:
        url = stack.enter_context(fresh_database())
        tokens = subprocess.check_output([python, "-c", ENROL, url, str(agent_count)], text=True).split()
        command = [python, "-m", "pactrun", "team", "serve", "--port", "0"]
        environ, services = {**os.environ, "PACT_TEAM_DATABASE": url}, []
        for _ in range(service_count):
            services.append(
                stack.enter_context(subprocess.Popen(command, env=environ, stdout=subprocess.PIPE))
            )
            stack.callback(services[-1].terminate)
        ports = [int(service.stdout.readline().rpartition(b":")[2]) for service in services]
        agents = [Agent(number, token, ports[number % len(ports)]) for number, token in enumerate(tokens)]
        print(f"\n{python}, {service_count} serving, load average {os.getloadavg()[0]:.1f}")
        try:
            run = asyncio.wait_for(simulate(agents, seconds, services), seconds + GRACE_SECONDS)
            latencies, elapsed, used = asyncio.run(run)
        except TimeoutError:
            sys.exit(f"The service fell more than {GRACE_SECONDS} seconds behind.")
        events = stack.enter_context(open_roster(url)).journal.read("board/shop")
        print(f"{(each := used / agent_count / seconds) * 1000:.2f} ms of processor time a call")
        return each, report(agents, events, latencies, elapsed)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--beside", metavar="PYTHON", help="the Python of an environment with another Pact")
    parser.add_argument("--services", type=int, default=1, choices=range(1, 9), metavar="1..8")
    parser.add_argument("--agents", type=int, default=200, choices=range(10, 401), metavar="10..400")
    parser.add_argument("--seconds", type=int, default=30, choices=range(2, 181), metavar="2..180")
    options = parser.parse_args()
    administer("ALTER SYSTEM SET fsync = on")
    administer("SELECT pg_reload_conf()")
    ours, is_whole = measure(sys.executable, options.agents, options.seconds, options.services)
    if not options.beside:
        return is_whole
    theirs, _ = measure(options.beside, options.agents, options.seconds)
    print(f"\nProcessor time: {ours / theirs:.2f} of the other's; the target is 0.5")
    return is_whole and ours <= theirs / 2


if __name__ == "__main__":
    sys.exit(not main())
