"""The record of everything: hash-chained event streams and content-addressed blobs, on SQLite or PostgreSQL.

An append is durable when it returns, and many processes and threads can share one journal.
Every other table can be rebuilt from the events, and changes in the same transaction as they do.
"""

from pactrun.journal.blobs import Blobs
from pactrun.journal.event import Event, Head, timestamp
from pactrun.journal.journal import Journal
from pactrun.journal.streams import Conflict, Streams

__all__ = ["Blobs", "Conflict", "Event", "Head", "Journal", "Streams", "timestamp"]
