"""The engine: `advance()`, which alone moves a job on, and the work that it hands out.

Done is computed, not claimed. What is checked is what lands. A question for a person is journaled,
and `advance()` returns; whoever records the answer calls it again.
"""
