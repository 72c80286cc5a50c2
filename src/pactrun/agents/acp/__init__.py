"""A client of the Agent Client Protocol, in two halves.

`inside.py` runs in the sandbox. It starts the agent and serves its requests for files and terminals there.
`session.py` runs in the engine. It holds the conversation, and never acts on a path or a command.
"""
