"""The built-in agent's browser: Chromium and Playwright, in a sandbox of their own.

It reaches only a step's hosts, through the engine's proxy, and sees none of the project. `session` is the
engine's end, `inside` runs in the sandbox, and `messages` is all that passes between them.
"""
