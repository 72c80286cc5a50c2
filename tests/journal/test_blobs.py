import hashlib

import pytest

from pactrun.core.errors import Damaged
from pactrun.journal.blobs import INLINE_LIMIT, BlobsDeleted

LARGE = b"\xff" * INLINE_LIMIT + bytes(range(251)) * 9000
any_size = pytest.mark.parametrize("data", [b"", b"\0small", LARGE], ids=["empty", "small", "large"])


@any_size
def test_a_blob_is_named_by_its_content_and_durable_after_the_next_transaction(journal, other, url, data):
    name = journal.blobs.put(data, "job")
    with journal.transaction():
        assert name == hashlib.sha256(data).hexdigest()
    assert other.blobs.get(name) == data
    assert journal.blobs.path(name).exists() == (data is LARGE and not url)


@any_size
def test_a_stored_file_does_not_change_with_its_source(journal, tmp_path, data):
    (source := tmp_path / "source").write_bytes(data)
    with source.open("rb") as opened:
        name, size = journal.blobs.put_file(opened, "job")
    source.write_bytes(b"edited")
    assert (journal.blobs.get(name), size) == (data, len(data))


@pytest.mark.parametrize("url", ["sqlite"], indirect=True)
def test_a_large_frozen_file_is_linked_and_not_copied(journal, tmp_path):
    (source := tmp_path / "source").write_bytes(LARGE)
    with source.open("rb") as opened:
        name, _ = journal.blobs.put_file(opened, "job", frozen_at=str(source))
    assert journal.blobs.path(name).samefile(source)


@any_size
def test_a_blob_stays_until_its_last_holder_lets_go_and_goes_on_the_record(journal, data):
    name = journal.blobs.put(data, "first")
    journal.blobs.hold(name, "second")
    journal.release("first", "old")
    assert (journal.blobs.get(name), journal.read("blobs")) == (data, [])
    journal.release("second", "old")
    assert [event.decode(BlobsDeleted) for event in journal.read("blobs")] == [BlobsDeleted((name,), "old")]
    assert not journal.blobs.path(name).exists()
    assert journal.execute("SELECT part FROM blob_parts") == []
    with pytest.raises(Damaged, match="is gone"):
        journal.blobs.get(name)


def test_a_holder_can_let_go_of_some_of_its_blobs(journal):
    kept, dropped = journal.blobs.put(b"kept", "job"), journal.blobs.put(b"dropped", "job")
    journal.release("job", "old", only=[dropped])
    assert (journal.blobs.has(kept), journal.blobs.has(dropped)) == (True, False)


def test_a_blob_that_does_not_exist_cannot_be_held(journal):
    with pytest.raises(Damaged):
        journal.blobs.hold("0" * 64, "job")


def test_a_blob_outlives_a_transaction_that_fails(journal):
    name = journal.blobs.put(b"kept", "job")
    with pytest.raises(KeyError), journal.transaction():
        raise KeyError
    assert journal.blobs.get(name) == b"kept"


def test_a_damaged_blob_is_never_returned(journal, url):
    name = journal.blobs.put(LARGE, "job")
    path = journal.blobs.path(name)
    journal.execute("DELETE FROM blob_parts WHERE part = 1") if url else path.write_bytes(b"other")
    with pytest.raises(Damaged, match="is damaged"):
        journal.blobs.get(name)
