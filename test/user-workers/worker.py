"""A user's own worker, which knows nothing of Tenuto. Arguments: the server's address and a folder to note calls in."""
import asyncio
import sys
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import Optional

from temporalio import activity, workflow
from temporalio.client import Client
from temporalio.exceptions import ApplicationError, ChildWorkflowError
from temporalio.worker import UnsandboxedWorkflowRunner, Worker

address, folder = sys.argv[1], Path(sys.argv[2])


def note(line: str) -> None:
    with open(folder / "calls", "a") as calls:
        calls.write(line + "\n")


@dataclass
class Charge:
    customer: str
    cents: int


@activity.defn
async def charge(order: Charge) -> dict:
    return {"receipt": f"{order.customer}:{order.cents + 1}"}


@activity.defn(name="text.join")
async def join(left: str, right: str) -> str:
    return left + right


@activity.defn
async def ping() -> str:
    return "pong"


@activity.defn
async def decline(final: bool) -> None:
    note(f"decline {final}")
    raise ApplicationError("no funds", type="Declined", non_retryable=final)


@activity.defn
async def hold(name: str) -> str:
    note(f"began {name}")
    try:
        while not (folder / name).exists():
            activity.heartbeat()
            await asyncio.sleep(0.05)
    except asyncio.CancelledError:
        note(f"cancelled {name}")
        raise
    return "released"


@dataclass
class RunInput:
    params: dict
    budgetUsd: Optional[float] = None


@workflow.defn
class Parent:
    @workflow.run
    async def run(self, flow: str, queue: str, params: dict) -> dict:
        try:
            run = await workflow.execute_child_workflow(flow, RunInput(params), task_queue=queue)
        except ChildWorkflowError as error:
            return {"type": error.cause.type, "message": error.cause.message}
        sizes = {name: len(value) for name, value in run["vars"].items()}
        return {"status": run["status"], "size": len(run["output"]), "sizes": sizes, "omitted": run["omitted"]}


async def main() -> None:
    await Worker(
        await Client.connect(address),
        task_queue="billing",
        activities=[charge, join, ping, decline, hold],
        workflows=[Parent],
        workflow_runner=UnsandboxedWorkflowRunner(),
        default_heartbeat_throttle_interval=timedelta(milliseconds=200),
    ).run()


asyncio.run(main())
