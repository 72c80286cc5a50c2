"""Text that a model would lose by accident."""

import pytest

from pactrun.agents.tools.rewrites import placeholder_in, unseen_lines

CODE = "".join(f"x{n} = {n}\n" for n in range(20))


@pytest.mark.parametrize(
    "line",
    [
        "# ... rest of the file unchanged ...",
        "// ... existing code ...",
        "/* remaining functions stay the same */",
        "<!-- other sections omitted for brevity -->",
        "{/* same as before */}",
        "-- the rest of the queries",
        "    pass  # unchanged",
        "(The other chapters are unchanged.)",
        "Rest of the document unchanged.",
        "# ... el resto del archivo ...",
        "# ...",
        "...",
        '[... cut: read "a.py:2-20" for the rest]',
        "[... 5120 characters cut ...]",
    ],
)
def test_a_line_that_stands_in_for_what_was_dropped_is_found(line):
    assert placeholder_in(CODE, f"x0 = -1\n{line}\n") == line.strip()
    assert placeholder_in(f"{CODE}{line}\n", f"x0 = -1\n{line}\n") is None, "the file said so already"


@pytest.mark.parametrize(
    "line",
    [
        "    ...",
        "...props,",
        'print("3 files unchanged")',
        "<p>Meet the rest of the team</p>",
        "# Sorted, so that the output is stable.",
        "* The rest of the API is documented elsewhere.",
    ],
)
def test_a_file_may_shrink_with_ordinary_lines(line):
    assert placeholder_in(CODE, f"x0 = -1\n{line}\n") is None


def test_where_nothing_is_dropped_only_a_plain_placeholder_counts():
    assert placeholder_in(CODE, CODE + "# Other methods leave the cache unchanged.\n") is None
    assert placeholder_in("a\nb\n", "c\nd\n// Other methods remain unchanged\n")
    assert placeholder_in("", "a = 1\n# ... rest of the code unchanged ...\n")


def test_a_line_is_seen_only_as_often_as_it_was_shown():
    assert unseen_lines("a\nb\nb\nb\n", "", "## f\na\nb\n[cut]") == 2
    assert unseen_lines("\ufeffa\r\n\r\nb\r\n", "b\n", "a\n") == 0
    assert unseen_lines("a\n", "", "a word") == 1
