"""Jobs on other machines: Temporal hands a job's id to a worker, and the worker calls `advance()`.

The journal in PostgreSQL is the only truth. A worker holds a job for one turn, which ends when the job ends
or waits. A later turn fences out every earlier one, and starts from the revision and the journal alone.
"""
