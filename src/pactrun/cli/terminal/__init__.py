"""A person at a terminal: what they see of a job, the questions put to them, and the prompt."""
