"""The built-in agent: a planner that replies in JSON, and the tools that act for it in the sandbox."""
