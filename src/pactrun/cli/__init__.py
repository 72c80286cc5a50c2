"""The `pact` command: arguments in, text or JSON out, and no logic of its own.

A command's module is imported only when it runs, so that `pact status` does not pay for `pact run`.
"""

import sys


def main() -> None:
    if sys.platform == "win32":
        print("pact: Windows is not supported natively. Run Pact inside WSL2.", file=sys.stderr)
        sys.exit(2)
    from pactrun.cli.app import run

    sys.exit(run())
