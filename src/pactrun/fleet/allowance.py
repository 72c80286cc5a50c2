"""The hosts, variables and folders that a worker allows its jobs to use."""

import os
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path

from msgspec import Struct

from pactrun.core.errors import UsageError
from pactrun.core.text import one_line, some
from pactrun.jobs.job import Job
from pactrun.jobs.needs import backend_of, hosts_of
from pactrun.settings.terms import Terms


class Allowance(Struct, frozen=True):
    limits: Terms
    """The worker's own settings. A job's memory, processes and output stay within them."""
    env: tuple[str, ...] = ()
    read: tuple[Path, ...] = ()
    """With links resolved."""
    network: tuple[str, ...] = ()
    logins: bool = False

    def admit(self, job: Job) -> None:
        if lacking := list(dict.fromkeys(self._lacking(job))):
            raise UsageError(
                "The job asks for more than this worker's owner has allowed."
                f" The worker needs {some(one_line(each, 200) for each in lacking)}."
            )

    def _lacking(self, job: Job) -> Iterator[str]:
        contract, terms = job.contract, job.contract.terms
        yield from (f"--allow-env {name}" for name in terms.env or () if name not in self.env)
        for folder in (*(terms.read or ()), *(terms.holdout or ())):
            # Resolved, since a link in the project can point anywhere on this machine.
            path = Path(os.path.abspath(job.root / os.path.expanduser(folder))).resolve()
            if not any(path.is_relative_to(allowed) for allowed in self.read):
                yield f"--allow-read {folder}"
        for host in (host for step in (None, *contract.steps) for host in hosts_of(contract, step)):
            if not any(host == allowed or fnmatchcase(host, allowed) for allowed in self.network):
                yield f"--allow-network {host}"
        agents = (*(backend_of(contract, step) for step in contract.steps), *job.created.models.values())
        if not self.logins and (job.created.pr or any(name.endswith("-login") for name in agents)):
            yield "--allow-logins"
        for limit in ("memory", "processes", "output"):
            if (getattr(terms, limit) or 0) > getattr(self.limits, limit):
                yield f"a higher {limit} setting"
