"""Durable shell steps in DBOS: `dbos_job.py DATABASE JOB start|resume COMMAND...`."""

import subprocess
import sys

from dbos import DBOS, SetWorkflowID

database, job, verb, *commands = sys.argv[1:]
DBOS(config={"name": "bench", "system_database_url": f"sqlite:///{database}", "log_level": "ERROR"})


@DBOS.step()
def step(script):
    subprocess.run(script, shell=True, check=True)


@DBOS.workflow()
def workflow(scripts):
    for script in scripts:
        step(script)


DBOS.launch()  # This recovers what was interrupted.
if verb == "start":
    with SetWorkflowID(job):
        workflow(commands)
else:
    DBOS.retrieve_workflow(job).get_result()
DBOS.destroy()
