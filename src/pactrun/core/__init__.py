"""The rules that every transaction shares: states, plans, authority, scope and receipts.

Nothing here does I/O or reads a clock. Frozen records go in, and frozen records come out.
"""
