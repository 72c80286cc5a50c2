"""Auditing the journal, and checking a receipt against a key and against the journal."""

import json
from base64 import b64decode
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from msgspec import Struct

from pactrun.core.errors import Damaged, PactError, UsageError
from pactrun.core.receipt import unseal
from pactrun.jobs.index import Which
from pactrun.jobs.signing import Signed
from pactrun.jobs.store import Store
from pactrun.journal import Head, Journal
from pactrun.journal.audit import audit, head_problems
from pactrun.settings.files import read_text
from pactrun.settings.signing import KEY_FILE, PublicKey, SigningKey
from pactrun.settings.sources import Settings

_LARGEST_RECEIPT = 64 << 20


class Audit(Struct, frozen=True):
    checked: list[str]
    problems: list[str]


def audit_journal(store: Store) -> Audit:
    journal = store.journal
    found = audit(journal)
    rows = journal.execute("SELECT DISTINCT stream FROM events WHERE type = 'receipt.signed'")
    receipts = [row[0] for row in rows]
    problems = list(found.problems)
    problems = problems or list(_job_problems(store))
    if receipts or (store.home / KEY_FILE).exists():  # Asking for the key makes one.
        key = SigningKey(store.home).public
        for stream in receipts:
            problems += _stored_receipt_problems(journal, stream, key)
    checked = [f"events: {found.events:,}", f"blobs: {found.blobs:,}", f"receipts: {len(receipts):,}"]
    return Audit(checked, problems)


def audit_receipt(settings: Settings, path: Path, key_path: Path | None) -> Audit:
    """With a key, this needs nothing else. A journal here that knows the job is held to the receipt."""
    home = settings.home
    try:
        envelope = json.loads(read_text(path, _LARGEST_RECEIPT))
    except (ValueError, RecursionError):
        raise UsageError(f"{path} is not JSON. Save a receipt with: pact receipt JOB --json") from None
    if not key_path and not (home / KEY_FILE).exists():
        raise UsageError("This machine has signed nothing. Give the signer's public key with --key PEM.")
    key = PublicKey.read(key_path) if key_path else SigningKey(home).public
    try:
        # A web application's reply has the envelope beside a readable copy, which must say the same.
        reply = envelope if isinstance(envelope, dict) and "envelope" in envelope else {"envelope": envelope}
        receipt = unseal(reply["envelope"], key.verify)
    except Damaged as error:
        return Audit([], [str(error)])
    if reply.get("receipt", receipt) != receipt:
        return Audit([], ["The readable copy of the receipt is not what was signed."])
    checked = [f"the signature of key {key.id[:16]} on job {receipt['job']} ({receipt['state']})"]
    if not (home / "journal.db").exists():
        return Audit(checked, [] if key_path else ["the journal that this receipt names is gone"])
    with closing(Store.open(home)) as store:
        if key_path and not store.journal.execute(
            "SELECT 1 FROM events WHERE stream = ? LIMIT 1", (f"job/{receipt['job']}",)
        ):
            return Audit(checked, [])
        whole = audit_journal(store)
        problems = [*_head_problems(store.journal, receipt), *whole.problems]
    return Audit([*checked, *whole.checked], list(dict.fromkeys(problems)))


def _job_problems(store: Store) -> Iterator[str]:
    """A chain can be whole, and its job still be one that no command can find or load."""
    streams = store.journal.execute("SELECT stream FROM streams WHERE substr(stream, 1, 4) = 'job/'")
    listed = {each.job: each for each in store.listings(Which(with_subjobs=True))}
    for (stream,) in streams:
        try:
            job = store.load(stream.removeprefix("job/"))
        except PactError as error:
            yield f"{stream}: it cannot be loaded: {error}"
            continue
        if job.id not in listed:
            yield f"{stream}: it is missing from the list of jobs"
        elif listed[job.id].ended and listed[job.id].state != job.state:
            yield f"{stream}: it is {job.state}, but is listed as {listed[job.id].state}"


def _stored_receipt_problems(journal: Journal, stream: str, key: PublicKey) -> Iterator[str]:
    try:
        envelope = json.loads(journal.read(stream)[0].decode(Signed).envelope)
        if envelope["signatures"][0]["keyid"] == key.id:
            receipt = unseal(envelope, key.verify)
        else:  # One that an earlier key signed can still witness its own chain.
            receipt = json.loads(b64decode(envelope["payload"]))["predicate"]
        yield from _head_problems(journal, receipt)
    except (Damaged, UsageError, LookupError, TypeError, ValueError):
        yield f"{stream}: the stored receipt was altered"


def _head_problems(journal: Journal, receipt: dict[str, Any]) -> Iterator[str]:
    for stream, head in receipt["heads"].items():
        yield from head_problems(journal, stream, Head(**head), "the receipt")
