from decimal import Decimal

import pytest

from pactrun.core.text import clip, closest, count, dollars, duration, one_line, printable, size, some


def test_what_a_terminal_would_obey_is_spelled_out():
    assert printable("é\x1b[2J\r\u202e\udcff\n\t") == "é\\x1b[2J\\r\\u202e\\udcff\n\t"


def test_one_line_has_no_breaks_and_keeps_to_its_limit():
    assert (one_line("a\nb"), one_line("abcdef", 4)) == ("a\\nb", "abc…")


def test_clipped_text_keeps_both_ends_and_says_how_much_is_gone():
    assert clip("0123456789", 6) == "01\n[... 4 characters cut ...]\n6789"
    assert clip("012345", 6) == "012345"


@pytest.mark.parametrize(
    ("amount", "shown"),
    [("0", "$0.00"), ("0.00001", "<$0.0001"), ("0.0123", "$0.0123"), ("1234.5", "$1,234.50")],
)
def test_only_nothing_reads_as_no_money(amount, shown):
    assert dollars(Decimal(amount)) == shown


def test_an_unknown_cost_reads_as_unknown():
    assert dollars(None) == "unknown"


def test_quantities_read_as_a_person_would_write_them():
    assert [duration(seconds) for seconds in (0.54, 90, 7200)] == ["0.54s", "1m30s", "2h"]
    assert [size(number) for number in (12, 1536, 1 << 40)] == ["12 bytes", "1.5 KiB", "1 TiB"]
    assert (count(1, "step"), count(5000, "step")) == ("1 step", "5,000 steps")
    assert some("abcd", 2) == "a, b and 2 more"


def test_a_slip_is_matched_only_to_a_word_that_is_like_it():
    assert (closest("budjet", ["timeout", "budget"]), closest("colour", ["budget"])) == ("budget", None)
