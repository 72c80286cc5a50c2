"""The built-in agent: a planner that replies in JSON, and whose every action goes through the host."""
