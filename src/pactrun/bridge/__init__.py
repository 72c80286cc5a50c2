"""Putting outside agents on the board: the MCP server, hooks, and the launchers that wire both.

A launcher changes none of the user's configuration, and is no sandbox. If Pact fails, the agent works on.
"""
