"""The order of the profile's rules. Whether macOS takes them is tested only there."""

from pactrun.sandbox.policy import Limits, Policy
from pactrun.sandbox.seatbelt import profile


def test_the_last_rule_that_matches_a_path_is_that_of_the_innermost_folder():
    policy = Policy(
        project="/u/shop",
        top="/u/pact/mirror",
        cwd="/u/pact/mirror",
        readable=("/u",),
        pinned={"lfs": "/u/shop/.git/lfs", "config": "/u/pact/mirror/config"},
        hidden=("/u/pact", "/u/shop/.git/lfs/secret"),
        kit="/u/pact/kit",
        env={},
        limits=Limits(1, 1, 1),
    )
    rules = profile(policy, "/private/own", ()).splitlines()

    def allows(operation, path):
        above = [
            f'(subpath "{path[:end]}")' for end in range(len(path) + 1) if path[end : end + 1] in ("", "/")
        ]
        matching = [
            rule for rule in rules if f" {operation} " in rule and any(each in rule for each in above)
        ]
        return bool(matching) and matching[-1].startswith("(allow")

    paths = (
        "/u/a",
        "/u/shop/a",
        "/u/shop/.git/lfs/a",
        "/u/shop/.git/lfs/secret",
        "/u/pact/journal",
        "/u/pact/mirror/a",
        "/u/pact/mirror/config",
    )
    assert [path for path in paths if not allows("file-read-data", path)] == [
        "/u/shop/a",
        "/u/shop/.git/lfs/secret",
        "/u/pact/journal",
    ]
    assert [path for path in paths if allows("file-write*", path)] == ["/u/pact/mirror/a"]
