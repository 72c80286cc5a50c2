"""`pact ui`: the inbox, jobs, spend and the board, as pages on loopback.

It holds no state: every page is read from the journal, and every button is an operation of `Pact`.
It runs no step either. A job that goes on from a page gets an engine of its own, which outlives the server.
"""
