"""Calling models: providers, keys, prices, the governor, and the gateway for agent CLIs.

Every call reserves its worst case before it is sent (`spender`), and a cost that is unknown is never zero.
A reply that was cut off is never taken for an answer, and a recorded one is never paid for twice.
A key goes to its own endpoint and nowhere else.
"""
