"""Agents that are programs of their own: Claude Code, Codex, or a command from the user's config.

A task goes in and a Command comes out; the program's output goes in, and progress and an Ending come out.
What the program says about its work is only passed on. The checks and the verifier decide whether it is done.
"""
