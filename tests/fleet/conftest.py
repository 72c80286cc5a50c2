"""Machines that share PostgreSQL, Temporal and a bare repository, and nothing else."""

import json
from contextlib import closing

import pytest

from pactrun.api.fleet import Fleet
from support.desk import Desk, eventually
from support.postgres import fresh_database
from support.temporal import temporal_address


class Site:
    def __init__(self, folder):
        self.folder, self.remote = folder, folder / "remote.git"
        self.ada = Desk(folder / "ada")
        self.desks = [self.ada]
        self.addresses = {}
        self.ada.git("init", "-q", "--bare", "-b", "main", self.remote)
        self.ada.git("remote", "add", "origin", self.remote)
        self.ada.commit({"README": "hello\n", "app/main.txt": "old\n"})
        self.ada.git("push", "-q", "origin", "main")

    def connect(self, database, temporal):
        self.addresses = {"PACT_FLEET_DATABASE": database, "PACT_FLEET_TEMPORAL": temporal}
        self.ada.env |= self.addresses | {"PACT_FLEET_PATIENCE": "4s"}

    def machine(self, name):
        desk = Desk(self.folder / name, git=False)
        desk.env |= self.addresses
        desk.git("clone", "-q", self.remote, ".")
        self.desks.append(desk)
        return desk

    def worker(self, desk, *options, env=None):
        """A worker process. It is named after its machine, and `log` is the file that it prints to."""
        log = desk.folder / f"worker-{len(desk.started)}.log"
        with log.open("w") as output:
            process = desk.start("worker", "--name", desk.folder.name, *options, env=env, stdout=output)
        process.log = log
        return process

    def fleet(self):
        return Fleet(self.ada.root, environ=self.ada.env)

    def submit(self, contract, **options):
        with self.fleet() as fleet:
            return fleet.submit(self.ada.contract(contract), **{"yes": True, **options}).job

    def once(self, job, *states):
        """The job's summary, once it is in one of `states`."""
        with self.fleet() as fleet:
            return eventually(lambda: (summary := fleet.show(job)).state in states and summary)

    def events(self, job, kind=None):
        with self.fleet() as fleet:
            events = fleet.store.journal.read(f"job/{job}")
        return [{"type": each.type, **json.loads(each.data)} for each in events if kind in (None, each.type)]

    def on_remote(self, *arguments):
        return self.ada.git(*arguments, cwd=self.remote)

    def close(self):
        for desk in self.desks:
            desk.close()


@pytest.fixture
def clones(tmp_path):
    """With no servers."""
    with closing(Site(tmp_path)) as site:
        yield site


@pytest.fixture
def site(tmp_path):
    with fresh_database() as database, closing(Site(tmp_path)) as site:
        site.connect(database, temporal_address())
        yield site
