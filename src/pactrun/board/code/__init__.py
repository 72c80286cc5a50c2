"""Reading source with tree-sitter: what a file defines, what it mentions, and what a mention refers to.

Nothing is run or imported. A name that cannot be followed with certainty is left out, never guessed.
"""
