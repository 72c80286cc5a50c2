"""Being a worker of the fleet."""

import asyncio
import os
import socket
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from typing import get_args

from pactrun.core.errors import UsageError
from pactrun.engine.readiness import models_for
from pactrun.fleet.allowance import Allowance
from pactrun.fleet.journal import FleetJournal
from pactrun.fleet.turn import Machine
from pactrun.git.remote import Remote
from pactrun.jobs.needs import passed_variables, readable_folders
from pactrun.jobs.observer import Observer
from pactrun.jobs.records import Created
from pactrun.models.call import Role
from pactrun.models.roles import choose_models
from pactrun.reports.notifications import noticed, notifier
from pactrun.settings.extras import require_extra
from pactrun.settings.places import make_home
from pactrun.settings.sources import Settings
from pactrun.settings.terms import parse_term


def serve(
    settings: Settings,
    log: Callable[[str], None],
    *,
    url: str | None = None,
    name: str | None = None,
    jobs: int = 1,
    env: Sequence[str] = (),
    read: Sequence[str] = (),
    network: Sequence[str] = (),
    logins: bool = False,
) -> None:
    """Run the jobs of the remote at `url`, or else of this clone's, until the process is told to stop.

    `env`, `read`, `network` and `logins` are what those jobs may ask for.
    """
    require_extra("fleet")
    from pactrun.fleet.worker import work

    try:
        remote = Remote(url, settings.project.root) if url else Remote.of(settings)
    except UsageError as error:
        raise UsageError(str(error) if url else f"{error} A worker also takes --remote URL.") from None
    own = Settings(make_home(settings.home), settings.environ)
    allowance = Allowance(
        own.terms,
        parse_term("env", env),
        tuple(Path(folder).resolve() for folder in readable_folders(settings, read)),
        ("*",) if "*" in network else parse_term("network", network),
        logins,
    )
    # What would stop every job is said now, to the person who can mend it.
    passed_variables(own, allowance.env)
    choose_models(own)
    notifier(own)
    with closing(FleetJournal(own)) as journal:
        remote.refs(own.home)
        machine = Machine(
            name=name or f"{socket.gethostname()}:{os.getpid()}",
            settings=own,
            remote=remote,
            clone=_clone_of(remote, settings),
            allowance=allowance,
            journal=journal,
            choose_models=partial(_models, own),
            noticed=lambda store, job_id: noticed(store, own, _Logger(log), job_id),
            log=log,
        )
        if not machine.clone:
            log("This worker is not in a clone of its remote, so its jobs wait for nobody's lease.")
        asyncio.run(work(machine, jobs))


def _clone_of(remote: Remote, settings: Settings) -> Path | None:
    with suppress(UsageError):
        if Remote.of(settings).project == remote.project:
            return settings.project.top
    return None


class _Logger(Observer):
    def __init__(self, log: Callable[[str], None]) -> None:
        self._log = log

    def notice(self, text: str) -> None:
        self._log(text)


def _models(own: Settings, created: Created) -> dict[Role, str]:
    """The worker's owner pays, so their choice comes first. Defaults apply only if nobody has chosen."""
    if not created.models:
        return models_for(own, created.contract)
    return created.models | {role: own.get(role) for role in get_args(Role) if own.get(role)}
