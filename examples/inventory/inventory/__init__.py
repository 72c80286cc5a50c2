"""A tiny stock list, for trying Pact on."""
