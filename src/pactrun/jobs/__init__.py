"""Jobs: their events, the state that those fold into, and `advance()`, which alone moves a job on.

Done is computed, not claimed. What is checked is what lands. A question for a person is journaled,
and `advance()` returns; whoever records the answer calls it again.
"""
