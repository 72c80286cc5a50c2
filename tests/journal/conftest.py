from contextlib import closing

import pytest

from pactrun.journal import Journal
from support.postgres import fresh_database


@pytest.fixture(params=["sqlite", "postgres"])
def url(request):
    if request.param == "sqlite":
        yield None
    else:
        with fresh_database() as url:
            yield url


@pytest.fixture
def journal(tmp_path, url):
    with closing(Journal(tmp_path, url=url)) as opened:
        yield opened


@pytest.fixture
def other(journal, tmp_path, url):
    """A second user of the journal. With PostgreSQL it is on another machine, and shares no folder."""
    with closing(Journal(tmp_path / "elsewhere" if url else tmp_path, url=url)) as opened:
        yield opened
