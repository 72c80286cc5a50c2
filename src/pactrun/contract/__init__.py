"""Markdown in, Contract out. `reading.parse_contract` is the way in, and `model` is what comes out.

Only what a contract marks as a command ever becomes one. What looks like an instruction to Pact and
cannot be followed is an error or a warning that names its line. `model` imports no parser.

Every run reads a contract, and compiling a regular expression costs far more than matching it. So patterns
are kept as text, for `re` to compile on first use, and a costly one stands behind a plain test.
"""
