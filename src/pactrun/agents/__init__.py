"""What does an agent step: the built-in agent, Claude Code, Codex, or any command.

A backend decides and never acts. It is told what has happened and says what should happen next;
the job runs that in the sandbox and journals it.
"""
