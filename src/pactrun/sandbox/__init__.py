"""Running one command under one Policy.

The command can write only to the stage, can read only what the Policy lists, and has no network.
When a run returns, every process that it started is dead.
"""
