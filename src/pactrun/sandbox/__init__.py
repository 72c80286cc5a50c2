"""Running one command under one Policy.

The command can write only to the stage, can read only what the Policy lists, and reaches only the hosts
that it names. When a run returns, every process that it started is dead. Where a mechanism
falls short of that, `gaps` says how.
"""
