"""Transactions for web applications: an agent gets authority for one approved plan, and no longer.

An ordinary SQLAlchemy function runs and is rolled back, which gives the plan. Once a person has approved
that plan, the function runs again and is committed only if it read the same rows and had the same
effects. The effects and their journal events are one database transaction. See docs/apps.md.
"""

# ruff: noqa: E402  (The imports need the extra.)
from pactrun.settings.extras import require_extra

require_extra("apps")

from pactrun.apps.effects import Change, Message
from pactrun.apps.errors import Refusal
from pactrun.apps.operation import Run
from pactrun.apps.principals import Principal
from pactrun.apps.schema import install, uninstall
from pactrun.apps.transactions import Transactions

__all__ = ["Change", "Message", "Principal", "Refusal", "Run", "Transactions", "install", "uninstall"]
