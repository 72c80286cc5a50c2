import json
import sqlite3
from base64 import b64decode, b64encode
from contextlib import closing
from hashlib import sha256

import pytest
from cryptography.hazmat.primitives.serialization import load_pem_public_key
from securesystemslib.dsse import Envelope
from securesystemslib.signer import SSlibKey

CONTRACT = "## Steps\n1. run: `seq 40000 > a`\n## Done when\n- `test -f a` passes\n"


@pytest.fixture
def job(desk):
    job = desk.run(CONTRACT)
    (desk.folder / "receipt.json").write_text(json.dumps(desk.api().receipt(job.job)))
    return job


def tamper(desk, *statements):
    with closing(sqlite3.connect(desk.home / "journal.db")) as database, database:
        for statement in statements:
            database.execute(statement)


def test_the_signed_receipt_verifies_with_securesystemslib(desk, job):
    signed = desk.json("receipt", job.job)
    public = load_pem_public_key(desk.pact("key").stdout.encode())
    envelope = Envelope.from_dict(signed)
    assert envelope.verify(
        [SSlibKey.from_crypto(public, keyid=sha256(public.public_bytes_raw()).hexdigest())], 1
    )
    receipt = json.loads(envelope.payload)["predicate"]
    assert (receipt["plan_hash"], receipt["contract_hash"]) == (
        job.plan_hash,
        sha256(CONTRACT.encode()).hexdigest(),
    )
    assert receipt["heads"][f"job/{job.job}"]["seq"] == len(desk.events(job.job))


def test_the_receipt_for_a_person_fits_one_screen(desk, job):
    shown = desk.pact("receipt", job.job).stdout
    expected = (
        "LANDED",
        "failed before, passes now",
        "+ a",
        "$0.00",
        "Sandbox",
        "landing by --yes",
        f"pact undo {job.job}",
    )
    assert all(text in shown for text in expected) and shown.count("\n") <= 24


def test_every_form_of_a_receipt_shows_what_a_failed_setup_printed(desk):
    failed = desk.run(CONTRACT, setup=["echo no $((6 * 7)) here; false"])
    for form in ((), ("--markdown",), ("--html",)):
        assert "no 42 here" in desk.pact("receipt", failed.job, *form).stdout


def test_a_receipt_verifies_offline_and_an_altered_one_does_not(desk, job):
    (desk.folder / "key.pem").write_text(desk.pact("key").stdout)
    elsewhere = {"PACT_HOME": str(desk.folder / "elsewhere")}
    check = ("audit", "../receipt.json", "--key", "../key.pem")
    assert desk.pact(*check, env=elsewhere).returncode == 0 and not (desk.folder / "elsewhere").exists()
    signed = desk.api().receipt(job.job)
    signed["payload"] = b64encode(b64decode(signed["payload"]).replace(b"CONFIRMED", b"CONFIRMEd")).decode()
    (desk.folder / "receipt.json").write_text(json.dumps(signed))
    assert desk.pact(*check, env=elsewhere).returncode == 1


def test_audit_finds_an_edited_event_and_a_damaged_blob(desk, job):
    assert desk.pact("audit").returncode == 0
    tamper(desk, "UPDATE events SET data = replace(data, '--yes', 'ada') WHERE type = 'plan.approved'")
    next((desk.home / "blobs").iterdir()).write_text("rot")
    found = desk.pact("audit")
    assert found.returncode == 1 and "was edited" in found.stdout and "is damaged" in found.stdout
    assert "pact audit" in desk.pact("undo", job.job, "--yes").stderr


def test_only_a_receipt_shows_a_tail_that_was_cut_with_care(desk, job):
    tamper(
        desk,
        "DELETE FROM events WHERE type IN ('job.ended', 'receipt.signed')",
        "UPDATE jobs SET state = 'running'",
        "DELETE FROM streams",
        "INSERT INTO streams SELECT stream, max(seq), hash, epoch FROM events GROUP BY stream",
    )
    assert desk.pact("audit").returncode == 0
    found = desk.pact("audit", "../receipt.json")
    assert found.returncode == 1 and "the tail was cut" in found.stdout
