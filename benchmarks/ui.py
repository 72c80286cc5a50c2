"""How soon `pact ui` answers with many jobs in the journal: python benchmarks/ui.py [JOBS]

One real job is run to its question and one to its end. Their events are then copied under new ids, through
the journal's own append, and each copy gets three model calls. Exits 1 if a page is too slow.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from pathlib import Path

import httpx2
from msgspec.structs import replace

from pactrun.api import Pact
from pactrun.jobs.index import Which
from pactrun.models.ledger import Ledger, Reserved, Settled
from pactrun.models.rates import Usage

TARGET_MS = 200
REQUESTS = 40
CONTRACT = """\
# Count
## Steps
1. run: `seq 200 > {name}`
2. run: `wc -l {name}`
## Done when
- `test -s {name}` passes
"""


def fill(pact: Pact, folder: Path, jobs: int) -> str:
    """Spread over 30 days, with one job in a hundred waiting. Returns a landed one."""
    store, ledger, histories = pact.store, Ledger(pact.store.journal, pact.store.home), {}
    for waits in (False, True):
        (contract := folder / "contract.md").write_text(CONTRACT.format(name=f"{waits}.txt"))
        real = pact.run(contract, yes=True, review=waits).job
        histories[waits] = store.load(real).created, [record for _, _, record in store.replay(real)][1:]
    with store.journal.transaction():
        for number in range(jobs - 2):
            created, rest = histories[number % 100 == 99]
            titled = replace(created, contract=replace(created.contract, title=f"Count to {number}"))
            store.append(job := store.create(store.new_id(), titled), *rest)
            for model in ("bench:small", "bench:small", "bench:large"):
                ledger.open(job.id, Reserved(call := os.urandom(8).hex(), model, Decimal("0.01"), 0, 100))
                ledger.close(job.id, Settled(call, Decimal("0.0017"), Usage(1200, 100)))
            # The journal stamps an event with the present, so only the indexes can be aged.
            then = datetime.now(UTC) - timedelta(days=29 * (1 - number / jobs))
            aged = then.isoformat(timespec="microseconds"), job.id
            store.journal.execute("UPDATE jobs SET created = ?1, updated = ?1 WHERE id = ?2", aged)
            store.journal.execute("UPDATE calls SET at = ? WHERE job = ?", aged)
    return store.listings(Which(states=("landed",)), 1)[0].job


def measure(url: str, paths: dict[str, str]) -> float:
    print(f"{'page':12}{'first':>8}{'median':>8}{'p95':>8}  ms")
    worst = 0.0
    with httpx2.Client(base_url=url, trust_env=False) as client:
        for name, path in paths.items():
            times = []
            for _ in range(REQUESTS):
                began = time.perf_counter()
                client.get(path).raise_for_status()
                times.append(1000 * (time.perf_counter() - began))
            p95 = statistics.quantiles(times, n=20, method="inclusive")[-1]
            print(f"{name:12}{times[0]:8.0f}{statistics.median(times):8.0f}{p95:8.0f}")
            worst = max(worst, p95)
    return worst


def main(jobs: int) -> int:
    with tempfile.TemporaryDirectory() as scratch:
        (root := Path(scratch, "project")).mkdir()
        environ = {"PATH": os.environ["PATH"], "HOME": f"{scratch}/user", "PACT_HOME": f"{scratch}/home"}
        with Pact(root, environ=environ) as pact:
            landed = fill(pact, Path(scratch), jobs)
            [(events,)] = pact.store.journal.execute("SELECT count(*) FROM events")
        print(f"{jobs:,} jobs, {events:,} events; {os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}")
        paths = {
            "inbox": "",
            "jobs": "jobs",
            "last page": f"jobs?page={jobs}",
            "search": "jobs?q=count+77",
            "job": f"jobs/{landed}",
            "spend": "spend",
            "board": "board",
        }
        command = [sys.executable, "-P", "-m", "pactrun", "ui"]
        with subprocess.Popen(command, cwd=root, env=environ, stdout=subprocess.PIPE, text=True) as server:
            assert server.stdout
            try:
                return int(measure(server.stdout.readline().strip(), paths) > TARGET_MS)
            finally:
                server.terminate()


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if sys.argv[1:] else 10_000))
