"""Stepping up with a passkey, which takes a touch and a PIN that an agent in the browser cannot give.

An agent could make a passkey of its own. So enrolling one takes a single-use code, which the application
hands to the person outside the browser.
"""

from datetime import timedelta
from typing import Any
from urllib.parse import urlsplit

import webauthn
from webauthn.helpers import base64url_to_bytes, bytes_to_base64url, options_to_json_dict, structs
from webauthn.helpers.exceptions import WebAuthnException

from pactrun.apps import principals
from pactrun.apps.application import Application
from pactrun.apps.errors import Problem
from pactrun.apps.hosted import writing
from pactrun.apps.principals import Caller
from pactrun.journal import Streams

_REQUIRED = structs.UserVerificationRequirement.REQUIRED
_MALFORMED = (WebAuthnException, ValueError, TypeError, LookupError)
_CODE_LASTS = timedelta(hours=1)
_MOST_CODES = 5


def issue_code(journal: Streams, person: Caller) -> str:
    return principals.issue(journal, "code", person, _CODE_LASTS)


def request_code(app: Application, caller: Caller) -> str:
    """For the application to deliver. An agent in the browser can ask too, so there is a limit."""
    if not caller.may_approve:
        raise Problem("forbidden", f"{caller.name} may not approve plans, and so needs no passkey.")
    with writing(app.engine.connect()) as journal:
        if principals.live(journal, "code", caller.name) >= _MOST_CODES:
            raise Problem("forbidden", f"{_MOST_CODES} codes were sent in the last hour. Use one of those.")
        return issue_code(journal, caller)


def has_passkey(app: Application, caller: Caller) -> bool:
    with app.reading() as journal:
        return bool(journal.execute("SELECT 1 FROM pact_passkeys WHERE principal = ?", (caller.name,)))


def creation_options(app: Application, caller: Caller, code: str, origin: str) -> dict[str, Any]:
    with app.reading() as journal:
        challenge = _redeemable(app, journal, caller, code)
    options = webauthn.generate_registration_options(
        rp_id=_site(origin),
        rp_name=_site(origin),
        user_name=caller.name,
        challenge=challenge,
        authenticator_selection=structs.AuthenticatorSelectionCriteria(user_verification=_REQUIRED),
    )
    return options_to_json_dict(options)


def enrol(app: Application, caller: Caller, code: str, credential: Any, origin: str) -> None:
    """A person has one passkey. A new one replaces it, which is also the remedy for one that is lost."""
    with writing(app.engine.connect()) as journal:
        challenge = _redeemable(app, journal, caller, code)
        try:
            made = webauthn.verify_registration_response(
                credential=credential, **_expected(challenge, origin)
            )
        except _MALFORMED:
            raise Problem("step_up", "The new passkey could not be verified.") from None
        name = bytes_to_base64url(made.credential_id)
        if journal.execute("SELECT 1 FROM pact_passkeys WHERE id = ?", (name,)):
            raise Problem("step_up", "That passkey is enrolled already.")
        principals.withdraw(journal, caller.name, f"passkey {name} enrolled")
        journal.execute("DELETE FROM pact_passkeys WHERE principal = ?", (caller.name,))
        journal.execute(
            "INSERT INTO pact_passkeys VALUES (?, ?, ?, ?)",
            (name, caller.name, bytes_to_base64url(made.credential_public_key), made.sign_count),
        )


def request_options(journal: Streams, caller: Caller, challenge: bytes, origin: str) -> dict[str, Any]:
    mine = structs.PublicKeyCredentialDescriptor(base64url_to_bytes(_passkey(journal, caller)[0]))
    options = webauthn.generate_authentication_options(
        rp_id=_site(origin), challenge=challenge, allow_credentials=[mine], user_verification=_REQUIRED
    )
    return options_to_json_dict(options)


def verify(journal: Streams, caller: Caller, assertion: Any, challenge: bytes, origin: str) -> str:
    """The id of the passkey that signed `challenge`."""
    name, public_key, uses = _passkey(journal, caller)
    try:
        used = webauthn.verify_authentication_response(
            credential=assertion or {},
            credential_public_key=base64url_to_bytes(public_key),
            credential_current_sign_count=uses,
            **_expected(challenge, origin),
        )
    except _MALFORMED:
        raise Problem("step_up", "Approving this plan takes your passkey, used for this very plan.") from None
    journal.execute("UPDATE pact_passkeys SET uses = ? WHERE id = ?", (used.new_sign_count, name))
    return name


def _passkey(journal: Streams, caller: Caller) -> tuple[str, str, int]:
    rows = journal.execute(
        "SELECT id, public_key, uses FROM pact_passkeys WHERE principal = ?", (caller.name,)
    )
    if not rows:
        raise Problem("step_up", "Approving this plan takes a passkey, and you have none. Enrol one first.")
    name, public_key, uses = rows[0]
    return name, public_key, uses


def _redeemable(app: Application, journal: Streams, caller: Caller, code: str) -> bytes:
    invited = principals.holder(journal, "code", "".join(code.split()).lower())
    if not invited or invited.name != caller.name:
        raise Problem("forbidden", "That enrolment code is wrong, used, expired or someone else's.")
    return app.keys.tag("enrolment", code)


def _expected(challenge: bytes, origin: str) -> dict[str, Any]:
    return {
        "expected_challenge": challenge,
        "expected_rp_id": _site(origin),
        "expected_origin": origin,
        "require_user_verification": True,
    }


def _site(origin: str) -> str:
    return urlsplit(origin).hostname or ""
