"""Carrying out what `backends.builtin` decides. Each move is journaled before the next is made."""
