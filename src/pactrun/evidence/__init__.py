"""Deciding whether the work is done: checks first, then a rule or the verifier, and a repair if it is not.

A model can refuse a result. It cannot overrule a failing check, and it never sees the worker's own account.
"""
