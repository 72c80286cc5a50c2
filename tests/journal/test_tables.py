"""The SQL that the job store and the ledger run, on both databases."""

from datetime import UTC, datetime
from decimal import Decimal

from pactrun.jobs.index import Which
from pactrun.jobs.store import Store
from pactrun.models.ledger import Ledger, Recorded, Released, Reserved, Settled, Tally
from pactrun.models.rates import Usage


def test_the_ledger_adds_up_and_rebuilds(journal, tmp_path):
    ledger = Ledger(journal, tmp_path)
    for call in "abcd":
        ledger.open("job", Reserved(call, "model", Decimal("0.5"), 100, 10))
    reply = Recorded("key", journal.blobs.put(b"reply", "job"))
    ledger.close("job", Settled("a", Decimal("0.1"), Usage(input_tokens=3, output_tokens=4), reply))
    ledger.close("job", Settled("b", None, None))
    ledger.close("job", Released("c"))
    ledger.rebuild()
    tally = ledger.tally_since(datetime(2000, 1, 1, tzinfo=UTC))
    assert tally == ledger.tally_of_job("job") == Tally(Decimal("1.1"), 207, Decimal("0.5"), 100)
    assert type(tally.tokens) is int
    assert ledger.recorded("job", "key")[1] == reply
    ledger.close("job", Released("d"))


def test_a_job_that_has_run_can_be_stored_again_found_and_listed(desk, journal, tmp_path):
    desk.run("# Greet\n## Steps\n1. run: `echo hello > a.txt`")
    [job_id], store = desk.jobs(), Store(journal, tmp_path)
    with desk.api() as pact:
        created, *rest = (record for _, _, record in pact.store.replay(job_id))
    store.append(store.create(job_id, created), *rest)
    assert store.load(store.find(job_id[:4])).state == "landed"
    for which in (
        Which(),
        Which(ended=True, id_starts=job_id[:3]),
        Which(states=("landed",), kinds=("contract",)),
    ):
        assert [each.job for each in store.listings(which)] == [job_id]
    assert store.count_by_state(Which()) == {"landed": 1}
    assert store.listings(Which(ended=False)) == store.listings(Which(), offset=1) == []
    assert store.listings(Which(), 0) == journal.execute("PRAGMA incremental_vacuum") == []
