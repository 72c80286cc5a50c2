"""The programs that stand between the engine and a command.

Each runs in a Python of its own, with only the standard library and little of that, because every step
pays for their start. They import nothing of Pact's from outside this package.
"""
