"""What Pact's pages share: one look, and templates in which a value is always text.

Whatever a template prints is escaped, and characters that could disguise a line are spelled out.
"""
