"""One durable shell step in LangGraph: `langgraph_job.py DATABASE JOB start|resume COMMAND`."""

import subprocess
import sys
from typing import TypedDict

from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import END, START, StateGraph

database, job, verb, command = sys.argv[1:]


class State(TypedDict):
    command: str


def step(state):
    subprocess.run(state["command"], shell=True, check=True)
    return {}


graph = StateGraph(State).add_node(step).add_edge(START, "step").add_edge("step", END)
with SqliteSaver.from_conn_string(database) as saver:
    given = {"command": command} if verb == "start" else None
    graph.compile(checkpointer=saver).invoke(given, {"configurable": {"thread_id": job}}, durability="sync")
