"""The fleet from both ends: `Fleet` submits, answers and follows jobs, and `working` is `pact worker`.

`Fleet` is public, and stays compatible. The modules behind it are not.
"""

from pactrun.api.fleet.client import Fleet

__all__ = ["Fleet"]
