"""The `pact` command: arguments in, text or JSON out, and no logic of its own.

`app` lists the commands. They share `options`, `screen` and `session`, and `terminal` is what a person sees
of a job. Every other module is a group of commands. It is imported only when one of them runs, so that
`pact status` does not pay for `pact run`.
"""

import gc
import sys


def main() -> None:
    if sys.platform == "win32":
        print("pact: Windows is not supported natively. Run Pact inside WSL2.", file=sys.stderr)
        sys.exit(2)
    # Most of a short command is imports, which make many objects and no garbage.
    gc.set_threshold(100_000)
    from pactrun.cli.app import run

    code = run()
    gc.freeze()
    sys.exit(code)
