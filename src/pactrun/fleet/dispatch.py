"""Talking to Temporal."""

import asyncio
from collections.abc import Awaitable, Callable
from datetime import timedelta
from typing import TypeVar

from temporalio.api.workflowservice.v1 import DescribeNamespaceRequest
from temporalio.client import Client, WorkflowExecutionStatus
from temporalio.envconfig import ClientConfig
from temporalio.service import RPCError, RPCStatusCode

from pactrun.core.errors import Unavailable, UsageError
from pactrun.core.text import one_line
from pactrun.fleet.workflow import DISPATCH_VERSION, WAKE, Dispatch, JobWorkflow
from pactrun.settings.sources import Settings

_SECONDS = 15
_DEFAULT_PATIENCE = 20.0

T = TypeVar("T")


def task_queue(project: str) -> str:
    return f"pact-{project}"


async def connect(settings: Settings) -> Client:
    """The namespace, TLS and an API key come from Temporal's own variables."""
    try:
        options = ClientConfig.load_client_connect_config(
            disable_file=True, override_env_vars=dict(settings.environ)
        )
    except (OSError, RuntimeError) as error:
        raise UsageError(f"The TEMPORAL_ variables are wrong: {one_line(str(error), 200)}") from None
    options["target_host"] = _address(settings)
    try:
        async with asyncio.timeout(_SECONDS):
            client = await Client.connect(**options)
            await client.workflow_service.describe_namespace(
                DescribeNamespaceRequest(namespace=client.namespace)
            )
    except (RuntimeError, ValueError, RPCError, TimeoutError) as error:
        raise _unavailable(settings, error) from None
    return client


class Dispatcher:
    """For callers that are not async. Making one connects."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._client = asyncio.run(connect(settings))

    def wake(self, job_id: str, project: str) -> None:
        """Have a worker look at the job. Doing it twice does no harm."""
        patience = self._settings.get("fleet_patience") or _DEFAULT_PATIENCE
        self._call(
            lambda: self._client.start_workflow(
                JobWorkflow.run,
                Dispatch(DISPATCH_VERSION, job_id, patience),
                id=_workflow_id(job_id),
                task_queue=task_queue(project),
                task_timeout=timedelta(seconds=min(patience, 10)),
                start_signal=WAKE,
            )
        )

    def is_due(self, job_id: str) -> bool:
        """Whether a worker has the job, or is going to get it with nobody's help."""

        async def look() -> bool:
            try:
                found = await self._client.get_workflow_handle(_workflow_id(job_id)).describe()
            except RPCError as error:
                if error.status is RPCStatusCode.NOT_FOUND:
                    return False
                raise
            return found.status is WorkflowExecutionStatus.RUNNING

        return self._call(look)

    def _call(self, call: Callable[[], Awaitable[T]]) -> T:
        try:
            return asyncio.run(asyncio.wait_for(call(), _SECONDS))
        except (RPCError, TimeoutError) as error:
            raise _unavailable(self._settings, error) from None


def _workflow_id(job_id: str) -> str:
    return f"pact-{job_id}"


def _address(settings: Settings) -> str:
    return settings.get("fleet_temporal") or "localhost:7233"


def _unavailable(settings: Settings, error: Exception) -> Unavailable:
    # The client's own errors are nested Rust values, and the innermost message is the last in quotes.
    quoted = str(error).split('"')[1::2]
    cause = quoted[-1] if quoted and not isinstance(error, RPCError) else str(error) or "no answer"
    return Unavailable(
        f"Cannot use Temporal at {_address(settings)}: {one_line(cause, 200).rstrip('.')}."
        " Check fleet_temporal and TEMPORAL_NAMESPACE, and that the server runs."
    )
