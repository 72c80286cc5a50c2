"""The part of a CLI's own login that a step may have.

The refresh token stays out. A provider replaces it when it is used, so a refresh in a HOME that is then
thrown away would sign the user out. Without it the copy is also worth nothing once its access token expires.
"""

import base64
import json
from contextlib import suppress
from typing import Any

from pactrun.agents.protocol import Login


def claude_login(source: str, document: Any) -> Login | None:
    match document:
        case {"claudeAiOauth": {"accessToken": str(token)} as oauth} if token:
            kept = {key: value for key, value in oauth.items() if not key.startswith("refreshToken")}
            at = oauth.get("expiresAt")
            return Login(
                source,
                ".claude/.credentials.json",
                ("api.anthropic.com",),
                at / 1000 if isinstance(at, int | float) else None,
                json.dumps({"claudeAiOauth": kept}),
                frozenset({token}),
            )
    return None


def codex_login(source: str, document: Any) -> Login | None:
    match document:
        case {"tokens": {"access_token": str(token)} as tokens} if token:
            # The file can also hold an API key. Codex does not read one that lacks the refresh token's field.
            kept = {key: document[key] for key in ("auth_mode", "last_refresh") if key in document}
            return Login(
                source,
                ".codex/auth.json",
                ("chatgpt.com",),
                _expiry(token),
                json.dumps(kept | {"tokens": {**tokens, "refresh_token": ""}}),
                frozenset({token, str(tokens.get("id_token") or token)}),
            )
    return None


def _expiry(jwt: str) -> float | None:
    with suppress(ValueError, LookupError, TypeError):
        return float(json.loads(base64.urlsafe_b64decode(jwt.split(".")[1] + "=="))["exp"])
    return None
