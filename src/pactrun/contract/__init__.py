"""Markdown in, Contract out. `parser.parse_contract` is the way in, and `model` is what comes out.

A file becomes one tree of `blocks` and `sections`. One of the `dialects` says which parts of the tree are
the steps. Each block then gets one of the `roles`, and what looks like work and has none is a warning that
names its line. `model` imports no parser.

In Pact's own form, only what is marked as a command ever becomes one. Other tools have no such mark, so in
their briefs `inferred_checks` goes by the wording, and `programs` keeps out what is no check.

Every run reads a contract, and compiling a regular expression costs far more than matching it. So patterns
are kept as text, for `re` to compile on first use, and a costly one stands behind a plain test.
"""
