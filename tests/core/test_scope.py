import pytest

from pactrun.core.errors import UsageError
from pactrun.core.scope import Scope, clean_pattern, matches


@pytest.mark.parametrize(
    ("pattern", "inside", "outside"),
    [
        ("src/", ["src", "src/a/b.py"], ["src2/a", "lib/src/a"]),
        ("docs/*.md", ["docs/a.md", "docs/.md"], ["docs/a/b.md", "docs/a.mdx", "docs/aXmd"]),
        ("**/*.py", ["a.py", "a/b/c.py", "a\nb/c.py"], ["a.pyc"]),
        ("a/**/z", ["a/z", "a/b/c/z"], ["a/bz", "b/a/z"]),
        ("a/**", ["a", "a/b/c"], ["ab"]),
        ("**", ["a", "a/b"], []),
        ("app/[id]/(x)?", ["app/[id]/(x)?/page"], ["app/i/x", "app/[id]/(x)y"]),
        ("caf\u00e9/", ["cafe\u0301/menu"], ["cafe/menu"]),
        ("*a" * 30 + "b", ["a" * 99 + "b"], ["a" * 99]),
    ],
)
def test_a_pattern_covers_what_it_says(pattern, inside, outside):
    assert [path for path in inside + outside if matches(pattern, path)] == inside


def test_no_write_pattern_means_everything_and_never_wins():
    assert Scope().objection("any/thing") is None
    scope = Scope(("src/", "src/old/a"), ("src/old/",))
    assert scope.objection("src/a") is None
    assert "never src/old/" in scope.objection("src/old/a")
    assert "outside the scope" in scope.objection("docs/a")


@pytest.mark.parametrize("path", [".git/config", "sub/.GIT/hooks/x", "../a", "a/../../b", "/a"])
def test_no_scope_covers_git_or_what_is_outside_the_project(path):
    assert Scope(("**", path)).objection(path) is not None


def test_a_pattern_singles_out_only_what_it_points_at():
    def is_test(path):
        return "tests/" in path

    assert Scope(("src/tests",)).singles_out("src/tests/a.py", is_test)
    assert not Scope(("src/",)).singles_out("src/tests/a.py", is_test)
    assert not Scope(("**/*.py",)).singles_out("src/tests/a.py", is_test)


@pytest.mark.parametrize(
    ("typed", "stored"), [(" ./src//a/ ", "src/a/"), ("src\\a.py", "src/a.py"), ("/src", "src"), (".", "**")]
)
def test_a_pattern_is_stored_one_way_however_it_is_typed(typed, stored):
    assert clean_pattern(typed) == stored


@pytest.mark.parametrize("typed", ["", "../a", "a/../../b", "~/a"])
def test_a_pattern_cannot_leave_the_project(typed):
    with pytest.raises(UsageError, match="not inside the project"):
        clean_pattern(typed)
