"""Markdown in, Contract out. `reading.parse_contract` is the way in, and `model` is what comes out.

Only what a contract marks as a command ever becomes one. What looks like an instruction to Pact and
cannot be followed is an error or a warning that names its line. `model` imports no parser.
"""
