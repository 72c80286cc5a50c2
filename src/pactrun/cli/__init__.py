"""The `pact` command: arguments in, text or JSON out, and no logic of its own.

`app` is the entry point, and `prompt` is `pact` alone. Commands share `options`, `screen`, `session` and
`exits`, and `terminal` is what a person sees of a job. `commands` names the module of each. That is imported
only when the command runs, so that `pact status` does not pay for `pact run`.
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
