"""`Fleet` submits, answers and follows the jobs that workers run.

`Fleet` is public, and stays compatible. The modules behind it are not.
"""

from pactrun.api.fleet.client import Fleet

__all__ = ["Fleet"]
