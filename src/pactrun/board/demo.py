"""Two scripted agents on a real board, in a repository that is thrown away afterwards."""

import os
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path

from pactrun.board.context import describe
from pactrun.board.driver import Driver, View
from pactrun.board.protocol import Evidence
from pactrun.core.errors import PactError
from pactrun.git.command import git

_CHECK = "python3 -m unittest -q"
_CART = "def {name}(prices):\n    return sum(prices)\n"
_RECEIPT = 'from cart import {name}\n\n\ndef receipt(prices):\n    return f"Due: {{{name}(prices)}}"\n'
_TEST = """import unittest

from {module} import {name}


class Test(unittest.TestCase):
    def test_it(self):
        self.assertEqual({name}([2, 3]), {expected!r})
"""


def play(environ: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """Who does or says what, as it happens."""
    with tempfile.TemporaryDirectory(prefix="pact-demo-") as scratch:
        top, private = Path(scratch), {**environ, "PACT_HOME": f"{scratch}/home"}
        _set_up(top)
        with (
            Driver("ada", top / "ada", environ=private) as ada,
            Driver("bob", top / "bob", environ=private) as bob,
        ):
            ada.join("Rename total to subtotal")
            bob.join("Add a receipt")
            yield "", "Two scripted agents, each in its own worktree of one repository. Neither will commit."

            _write_cart(top / "ada", "subtotal")
            ada.sync()
            yield "ada", "renames total() to subtotal() in cart.py, and updates its test."
            (top / "bob/receipt.py").write_text(_RECEIPT.format(name="total"))
            (top / "bob/test_receipt.py").write_text(
                _TEST.format(module="receipt", name="receipt", expected="Due: 5")
            )
            yield (
                "bob",
                "adds receipt.py, which calls total(). No file is shared, so git would merge the two.",
            )
            (action,) = bob.sync().actions
            yield "board", describe(action)

            offer = ada.handoff("total() is now subtotal()", kind="integrate", to="bob", check=_CHECK)
            yield "ada", _told(offer)
            assert offer.item
            bob.accept(offer.item.id)
            yield "bob", "runs the handoff's check in the sandbox, and merges ada's work into his own."
            (still_open,) = bob.sync().actions
            yield "board", f"Action {still_open.id} stays open: receipt.py still calls total()."
            (top / "bob/receipt.py").write_text(_RECEIPT.format(name="subtotal"))
            bob.sync()
            yield "bob", "calls subtotal() instead."
            yield "board", _told(bob.show(action.id))

            proof = bob.evidence(_CHECK)
            yield "bob", _told(proof)
            if bob.sync(_CHECK).actions or not (isinstance(proof.item, Evidence) and proof.item.passed):
                raise PactError("The merge does not pass.")
            yield "board", "The merge is clean and its tests pass. Try your own worktrees: pact board scan"


def _set_up(top: Path) -> None:
    shop = top / "shop"
    shop.mkdir()
    _write_cart(shop, "total")
    own = {"GIT_CONFIG_GLOBAL": os.devnull}
    git(shop, "init", "-b", "main", env=own)
    git(shop, "add", "-A", env=own)
    author = {"user.name": "Pact", "user.email": "pact@localhost"}
    git(shop, "commit", "-m", "Add a cart", env=own, config=author)
    for name in ("ada", "bob"):
        git(shop, "worktree", "add", str(top / name), env=own)


def _write_cart(folder: Path, name: str) -> None:
    (folder / "cart.py").write_text(_CART.format(name=name))
    (folder / "test_cart.py").write_text(_TEST.format(module="cart", name=name, expected=5))


def _told(view: View) -> str:
    return describe(view.item) if view.item else view.context
