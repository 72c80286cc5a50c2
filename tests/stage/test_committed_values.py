from pactrun.stage.committed_values import CommittedValues


def test_a_value_counts_while_a_readable_committed_file_has_it(desk, monkeypatch):
    def public():
        values = CommittedValues(desk.root, desk.folder / "caches", lambda path: path.endswith(".env"))
        return values.among(["first-1", "first-12", "second-2", "hidden-3", "untracked-4"])

    desk.commit({"a:b.py": "x = 'first-12'", ".env": "hidden-3"})
    desk.write({"notes": "untracked-4"})
    assert public() == public() == {"first-1", "first-12"}
    (desk.root / "notes").unlink()
    desk.commit({"c.py": "second-2"})
    monkeypatch.setenv("GIT_TRACE", str(trace := desk.folder / "trace"))
    assert public() == public() == {"first-1", "first-12", "second-2"}
    (search,) = (line for line in trace.read_text().splitlines() if "git grep" in line)
    assert search.endswith(" -- c.py")
    desk.write({"a:b.py": "x = environ['X']"})
    assert public() == {"second-2"}
