from contextlib import closing

import pytest

from pactrun.journal import Journal


@pytest.fixture
def journal(tmp_path):
    with closing(Journal(tmp_path)) as opened:
        yield opened
