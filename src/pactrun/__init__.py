"""Pact: hand an AI agent a contract; get back a receipt."""

__version__ = "0.2.0"
