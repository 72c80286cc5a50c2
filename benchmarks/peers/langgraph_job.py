"""Durable shell steps in LangGraph: `langgraph_job.py DATABASE JOB start|resume COMMAND...`."""

import subprocess
import sys
from typing import TypedDict

from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import END, START, StateGraph

database, job, verb, *commands = sys.argv[1:]


class State(TypedDict):
    done: int


def step(state):
    subprocess.run(commands[state["done"]], shell=True, check=True)
    return {"done": state["done"] + 1}


graph = StateGraph(State).add_node(step).add_edge(START, "step")
graph.add_conditional_edges("step", lambda state: "step" if state["done"] < len(commands) else END)
with SqliteSaver.from_conn_string(database) as saver:
    given = {"done": 0} if verb == "start" else None
    config = {"configurable": {"thread_id": job}, "recursion_limit": len(commands) + 1}
    graph.compile(checkpointer=saver).invoke(given, config, durability="sync")
