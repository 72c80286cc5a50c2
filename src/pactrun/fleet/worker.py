"""The worker process: Temporal's poller, and a thread for each turn."""

import asyncio
import logging
import signal
import traceback
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

from temporalio import activity
from temporalio.exceptions import ApplicationError
from temporalio.worker import PollerBehaviorSimpleMaximum, Worker

from pactrun.core.errors import Damaged, PactError, UsageError
from pactrun.fleet.dispatch import connect, task_queue
from pactrun.fleet.turn import Machine, WorkerTurn
from pactrun.fleet.workflow import DISPATCH_VERSION, TURN, Dispatch, JobWorkflow
from pactrun.git.remote import Declined
from pactrun.models.call import ProviderRefusal

_BEAT_SECONDS = 0.5
_NEEDS_A_PERSON = (UsageError, Damaged, ProviderRefusal, Declined)


async def work(machine: Machine, at_once: int) -> None:
    """Take jobs until a signal says to stop. Those under way then go to other workers."""
    client = await connect(machine.settings)
    stop = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    logging.getLogger("temporalio.activity").setLevel(logging.ERROR)  # A failed turn has its own line.
    with ThreadPoolExecutor(at_once) as threads:
        async with Worker(
            client,
            task_queue=task_queue(machine.remote.project),
            workflows=[JobWorkflow],
            activities=[_Turns(machine, threads).take],
            identity=machine.name,
            max_concurrent_activities=at_once,
            # Each open poll of a frozen worker swallows a try, and a whole patience with it.
            activity_task_poller_behavior=PollerBehaviorSimpleMaximum(1),
            max_heartbeat_throttle_interval=timedelta(seconds=_BEAT_SECONDS),
            # A cached workflow sticks to its worker, and would wait for one that has died.
            max_cached_workflows=0,
            disable_eager_activity_execution=True,
        ):
            machine.log(f"Worker {machine.name} takes jobs for {machine.remote.name}.")
            await stop.wait()


class _Turns:
    def __init__(self, machine: Machine, threads: ThreadPoolExecutor) -> None:
        self._machine, self._threads = machine, threads

    @activity.defn(name=TURN)
    async def take(self, dispatch: Dispatch) -> None:
        job_id, log = dispatch.job, self._machine.log
        if dispatch.v > DISPATCH_VERSION:
            log(f"Job {job_id} was sent by a newer Pact. Upgrade Pact on this worker.")
            raise ApplicationError("too_new")  # It is tried again, perhaps by a worker that is new enough.
        turn = WorkerTurn(self._machine, job_id, activity.info().started_time, dispatch.patience)
        running = asyncio.get_running_loop().run_in_executor(self._threads, turn.run)
        while not running.done():
            activity.heartbeat()
            try:
                await asyncio.wait([running], timeout=_BEAT_SECONDS)
            except asyncio.CancelledError:  # This worker is stopping, or Temporal has given the job away.
                turn.stopping.set()
        # Only a code goes to Temporal: a message can quote the project.
        try:
            log(f"Job {job_id} is {running.result()}.")
        except PactError as error:
            log(f"Job {job_id} let go. {error}")
            lasting = any(isinstance(each, _NEEDS_A_PERSON) for each in (error, error.__cause__))
            raise ApplicationError(error.code, non_retryable=lasting) from None
        except Exception:
            log(f"Job {job_id} let go.\n{traceback.format_exc()}")
            raise ApplicationError("unexpected") from None
