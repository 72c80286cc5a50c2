"""The programs that stand between the engine and a command.

They run outside the engine's process, most of them in forks of `fork_server`. They use only the standard
library and little of that, because a job pays for their imports and a step for their memory. They import
nothing of Pact's from outside this package.
"""
