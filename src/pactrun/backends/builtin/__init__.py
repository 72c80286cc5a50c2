"""The built-in agent: a planner that replies in JSON, and the hands that act for it in the sandbox."""
