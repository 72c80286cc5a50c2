from decimal import Decimal
from pathlib import Path

import pytest

from pactrun.core.errors import UsageError
from pactrun.settings.config import parse_config
from pactrun.settings.files import read_text
from pactrun.settings.terms import parse_term

PRICED = '[prices."openai:a"]\ninput = 1\noutput = 2\n'


@pytest.mark.parametrize(
    ("key", "typed", "value"),
    [
        ("budget", "$0.10", Decimal("0.10")),
        ("timeout", "1h 30 minutes", 5400),
        ("timeout", "500ms", 0.5),
        ("memory", "1.5 GiB", 3 << 29),
        ("network", "A.test, *.b.test [::1]:80", ("a.test", "*.b.test", "[::1]:80")),
        ("setup", "echo a, b", ("echo a, b",)),
    ],
)
def test_a_term_is_read_as_people_write_it(key, typed, value):
    assert parse_term(key, typed) == value


def test_a_value_given_in_place_of_a_variables_name_is_not_repeated():
    with pytest.raises(UsageError) as error:
        parse_term("env", "TOKEN=dummy-secret")
    assert "dummy-secret" not in str(error.value)


def test_how_a_config_is_saved_changes_nothing(tmp_path):
    (path := tmp_path / "config.toml").write_bytes("\ufeffDaily-Cap\u00a0=\t0.10\r\n".encode())
    assert parse_config(path, read_text(path)) == {"daily_cap": Decimal("0.10")}


def test_a_tables_keys_are_read_like_any_others():
    prices = parse_config(Path("config.toml"), f"{PRICED}Cache-Read = 3")["prices"]
    assert prices == {"openai:a": {"input": 1, "output": 2, "cache_read": 3}}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('\ntimeout = "soon"', 'config.toml:2: timeout "soon" is not a duration'),
        ("\n\nbudjet = 1", 'config.toml:3: there is no setting "budjet". Did you mean "budget"?'),
        ("\ntimeout = “30m”", "config.toml:2: Invalid value. Text goes in straight quotes"),
        ("daily_cap = 1\ndaily-cap = 9", "config.toml:2: daily_cap is set twice"),
        ("budget = nan", "not an amount"),
        ("budget = 1e999999999999", "not an amount"),
        ("attempts = true", "not a whole number"),
        ('network = ["https://a.test"]', "not a host"),
        ('network = ["a.test:70000"]', "not a host"),
        ('\n[prices."openai:m"]\ninput = 1', 'config.toml:2: prices."openai:m" needs output'),
        ("colour = 1\nversion = 2", "config.toml:2: version 2 is for a newer Pact"),
        (f'{PRICED}[prices."openai:b"]\ninput = 1', 'config.toml:4: prices."openai:b" needs output'),
        (f'{PRICED}[prices."openai:b"]\noutput = "x"', 'config.toml:5: prices."openai:b".output "x"'),
        (f"{PRICED}cached = 1", 'config.toml:4: prices."openai:a" has no "cached"'),
        (f"{PRICED}daily_cap = 1", "config.toml:4: daily_cap is read as a part of [prices"),
        (f"{PRICED}input = 2\n", "config.toml:4: Cannot overwrite a value. An earlier line sets it too"),
        (
            '[backends]\na.command = [\n  "x=1",\n]\nb = {command = "b"}',
            'config.toml:5: backends."b".command',
        ),
        ("[prices]\ninput = 1", "config.toml:2: prices holds one table for each name"),
        ("[prices.small]\ninput = 1\noutput = 1", 'prices."small" names no provider'),
        ("[prices.openai:m]", "Put the name in straight quotes"),
        (r'setup = "grep \d x"', "backslash in single quotes"),
        ("read = " + "[" * 2000, "config.toml"),
    ],
    ids=lambda value: ascii(value[-25:]),
)
def test_a_bad_config_is_refused_with_its_file_and_line(text, message):
    with pytest.raises(UsageError) as error:
        parse_config(Path("config.toml"), text)
    assert message in str(error.value)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("a".encode("utf-16"), "binary or UTF-16"),
        (b"a\ncaf\xe9", ":2: this is not UTF-8"),
        (b"a" * 11, "limit"),
    ],
)
def test_a_file_that_is_not_small_utf8_text_is_refused(tmp_path, data, message):
    (tmp_path / "file").write_bytes(data)
    with pytest.raises(UsageError, match=message):
        read_text(tmp_path / "file", limit=10)
