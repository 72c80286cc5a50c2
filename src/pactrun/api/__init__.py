"""Pact from Python: run, resume, answer and read jobs. The command line is built on this.

The names exported here are public, and stay compatible. The modules behind them are not.
"""

from pactrun.api.client import Pact
from pactrun.core.errors import PactError, Unavailable, UsageError
from pactrun.jobs.observer import Observer
from pactrun.reports.summary import Summary

__all__ = ["Observer", "Pact", "PactError", "Summary", "Unavailable", "UsageError"]
