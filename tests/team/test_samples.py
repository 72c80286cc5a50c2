"""A team goes on under today's program with what a release stored. `scripts/sample-team` makes the samples."""

import json
import shutil
import time
from contextlib import ExitStack

import msgspec
import pytest
from project.test_stored_formats import as_far_as
from team.conftest import Posting, Team

from pactrun.board import protocol as p
from pactrun.board.client import call
from pactrun.journal.audit import audit
from support.samples import SAMPLES, empty_desk, restore_postgres


@pytest.mark.slow
@pytest.mark.parametrize("sample", sorted(SAMPLES.with_name("teams").iterdir()), ids=lambda each: each.name)
def test_the_tokens_the_board_a_login_and_its_queue_are_as_they_were(sample, database):
    facts = json.loads((sample / "facts.json").read_text())
    restore_postgres(sample / "database.sql", database)
    with empty_desk() as desk, ExitStack() as stack:
        team = Team(database, stack, facts["port"], skew=facts["at"] - time.time())
        tokens = desk.json("team", "token", "list", "--database", database)
        assert as_far_as(facts["token list"], tokens) == facts["token list"]
        assert team.http(facts["tokens"]["cy"]).get("/v1/me").status_code == 401

        hers = Posting(team.http(facts["tokens"]["ada"]))
        view = json.loads(msgspec.json.encode(call(hers, "ada", p.Sync())))
        for part in ("findings", "actions", "leases", "items"):
            assert as_far_as(facts["view"][part], view[part]) == facts["view"][part] != [], part

        desk.commit({"lib.py": ""})
        shutil.copytree(sample / "team", desk.home / "team")
        shutil.copy(sample / "pact-id", desk.root / ".git")
        standing = desk.json("team", "status")
        assert (standing["member"], standing["queued"], standing["refused"]) == ("bob", 0, [])
        news = call(hers, "ada", p.Sync(), cursor=facts["view"]["cursor"])
        assert [item.summary for item in news.items] == ["Written offline"]
        assert len(news.actions) == len(view["actions"]) and audit(team.admin.journal).problems == ()
