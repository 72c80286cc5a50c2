import hashlib

from pactrun.core.change import Change, Entry, accumulate, basis_hash, plan_hash, significant

OLD, NEW = Entry("file", 0o644, "old"), Entry("file", 0o644, "new")
FOLDER = Entry("folder", 0o755)


def test_a_plan_hash_is_the_sha256_of_canonical_json():
    document = b'{"branch":null,"changes":[["a%20b",null,["file",420,"new"]]],"v":1}'
    assert plan_hash([Change("a b", None, NEW)]) == hashlib.sha256(document).hexdigest()


def test_the_order_of_changes_is_no_part_of_a_plan():
    changes = [Change("a/b", OLD, NEW), Change("a.b", None, NEW), Change("c", OLD, None)]
    assert plan_hash(changes) == plan_hash(reversed(changes))


def test_every_difference_in_effect_or_basis_is_another_plan():
    changes = [
        Change("a", OLD, NEW),
        Change("a", None, NEW),
        Change("a", OLD, None),
        Change("a", NEW, OLD),
        Change("a", OLD, Entry("file", 0o755, "new")),
        Change("a", OLD, Entry("link", target="new")),
        Change("a", OLD, Entry("link", target="old")),
        Change("\udcff", OLD, NEW),
        Change("%FF", OLD, NEW),
    ]
    hashes = {plan_hash([change], branch) for change in changes for branch in (None, "work")}
    assert len(hashes) == 2 * len(changes)


def test_a_basis_tells_an_absent_path_from_one_that_it_does_not_rest_on():
    assert len({basis_hash(states) for states in ([], [("a", None)], [("a", OLD)], [("a", NEW)])}) == 4


def test_changes_add_up_to_the_first_before_and_the_last_after():
    net = {}
    accumulate(net, [Change("kept", OLD, None), Change("brief", None, NEW)])
    accumulate(net, [Change("kept", None, NEW), Change("brief", NEW, None)])
    assert net == {"kept": Change("kept", OLD, NEW)}


def test_a_folder_is_named_only_when_it_does_not_come_with_its_contents():
    changes = [Change("full/a", None, NEW), Change("full", None, FOLDER), Change("empty", None, FOLDER)]
    assert [change.path for change in significant(changes)] == ["empty", "full/a"]
