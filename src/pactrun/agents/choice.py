"""Which agent does a step. Only that one is imported."""

from pactrun.agents.protocol import Agent
from pactrun.jobs.job import Job
from pactrun.jobs.needs import backend_of, hosts_of
from pactrun.sandbox.hosts import PACKAGES
from pactrun.settings.sources import Settings


def agent_for(job: Job, settings: Settings) -> Agent:
    """The agent for the job's current attempt."""
    index, step, progress = job.current
    if job.created.tasks and progress.attempts == 1:
        from pactrun.agents.builtin.agent import Delegator

        return Delegator(job.created.tasks)
    if (name := backend_of(job.contract, step)) != "builtin":
        from pactrun.agents.cli.agent import CliAgent

        # A fleet worker's set-up is not that of the user who sent the job.
        return CliAgent(name, settings, own_setup=not job.created.remote)

    from pactrun.agents.builtin.agent import BuiltinAgent
    from pactrun.agents.builtin.intent import Abilities

    abilities = Abilities(
        act=job.created.kind != "draft",
        delegate=not job.created.parent,
        browse=bool(set(hosts_of(job.contract, step)) - {PACKAGES}),
    )
    return BuiltinAgent(index, abilities, wants_words=step.asks_a_question or not abilities.act)
