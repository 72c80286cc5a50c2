"""The built-in agent: a planner that calls tools or replies in JSON. The host carries out its actions."""
