"""What does an agent step: the built-in agent, Claude Code, Codex, or any command. Start at protocol.py."""
