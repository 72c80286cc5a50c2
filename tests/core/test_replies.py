import pytest
from msgspec import Struct

from pactrun.core.replies import InvalidReply, decode_reply


class Reply(Struct):
    mode: str
    paths: tuple[str, ...] = ()
    more: bool = False


@pytest.mark.parametrize("empty", ["null", '""', "[]", "{}"])
def test_a_field_that_is_not_used_may_be_empty_in_any_way(empty):
    assert decode_reply(f'{{"mode": "plan", "paths": {empty}, "more": {empty}}}', Reply) == Reply("plan")


def test_a_required_field_may_not():
    with pytest.raises(InvalidReply):
        decode_reply('{"mode": null}', Reply)
