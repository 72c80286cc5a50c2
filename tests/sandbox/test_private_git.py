import pytest

from pactrun.sandbox.policy import Command
from pactrun.sandbox.process import Watcher
from support.machine import EACH_MECHANISM, EACH_PLACE, git, under, write

EVERYTHING = "git cat-file --batch-all-objects --batch | cat -v; git log --all -p; git config -l; git remote -v; git stash list"
KEY = "-----BEGIN PRIVATE KEY-----\n{}\n"


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@under(EACH_MECHANISM)
def test_steps_share_a_repository_that_spares_the_users_work_and_sways_no_check(machine):
    machine.write({"a": "a\n", "edited": "old\n", "staged": "old\n", "gone": "", ".env": "hidden"})
    machine.commit()
    machine.write({"edited": "draft\n", "staged": "draft\n", "new/untracked": "draft\n"})
    git(machine.project, "add", "staged")
    (machine.project / "gone").unlink()
    real = files_in(machine.project / ".git")

    assert (
        machine.step("echo x > edited; git checkout .; git stash -u; git reset --hard; git clean -fdx") == {}
    )
    assert machine.step("git mv a b; git stash") == {}
    assert machine.step("git stash pop; git commit -qam Moved; echo FIXME > c") == {
        "a": "deleted",
        "b": "added",
        "c": "added",
    }
    assert machine.says("git log -1 --format=%s; git status --short").split() == ["Moved", "??", "c"]
    machine.step("git config grep.patternType fixed; git rm -q --cached edited; echo c > .git/info/exclude")

    check = Command.shell("git grep -l 'FIXM.'; git ls-files; git tag mark; git rm -q --cached staged")
    for _ in range(2):
        outcome = machine.workspace.run(machine.stage, check, Watcher(), machine.known.values())
        assert outcome.output.decode().split() == ["c", ".env", "b", "c", "edited", "new/untracked", "staged"]
        assert machine.keep() == {}
    assert machine.says("git tag; git log -1 --format=%s") == "Moved"
    assert files_in(machine.project / ".git") == real


@under(EACH_MECHANISM)
def test_no_token_stash_or_hidden_file_can_be_read_through_the_repository(machine):
    machine.write({".env": "dummy-1", "old.pem": KEY.format("dummy-2"), "customers/a.csv": "dummy-3"})
    machine.write({"tests/key.pem": KEY.format("fixture"), "a": "public", "inner/.env": "dummy-4"})
    inner = machine.project / "inner"
    for arguments in (("init", "-q"), ("add", "."), ("commit", "-qm", "Inner")):
        git(inner, *arguments)
    machine.commit()
    git(machine.project, "rm", "-q", "old.pem")
    git(machine.project, "commit", "-qm", "Remove the key")
    machine.write({"a": "dummy-5"})
    git(machine.project, "stash")
    for folder in (machine.project, inner):
        git(folder, "remote", "add", "origin", "https://dummy-6@git.invalid/a.git")
        git(folder, "config", "http.extraheader", "AUTHORIZATION: dummy-7")
    write(machine.project, {".git/git-crypt/keys/default": "dummy-8"})
    machine.open(hide=["customers/"])

    real = f"cat '{machine.project}/.git/config'; grep -R dummy . /run/git"
    seen = machine.says(f"{real}; set -e; {EVERYTHING}; (cd inner; {EVERYTHING}); cat tests/key.pem")
    assert "dummy-" not in seen
    assert "public" in seen and "https://git.invalid/a.git" in seen and seen.endswith("fixture")


@under(EACH_PLACE)
def test_a_repository_that_is_only_read_does_not_show_the_hidden_file_that_it_tracks(machine):
    machine.write({".gitignore": "clone/\n"})
    machine.commit()
    for folder in (machine.root / "shared", machine.project / "clone"):
        write(folder, {".env": "dummy-1", "a": "public"})
        for arguments in (("init", "-q"), ("add", "."), ("commit", "-qm", "Other")):
            git(folder, *arguments)
    machine.open(read=[machine.root / "shared"])
    seen = machine.says(f"for at in clone '{machine.root}/shared'; do git -C $at log -p; cat $at/a; done")
    assert "dummy-" not in seen and seen.count("public") == 2


@under(EACH_PLACE)
def test_only_a_loss_of_the_users_lines_to_an_older_commit_is_noticed(machine):
    machine.write({"a": "old\nwrong\n"})
    machine.commit()
    git(machine.project, "update-ref", "refs/remotes/origin/main", "HEAD")
    machine.write({"a": "old\ndraft\n"})
    scripts = {
        "git reset --hard HEAD~": True,
        "git restore --source=origin/main a; echo job >> a": True,
        "PATH=/usr/bin:/bin; git -C . show HEAD~:a > a; echo draft >> a": True,
        "git revert --no-edit HEAD": True,
        "git diff HEAD..origin/main | git apply; echo job >> a": True,
        "git archive HEAD~ | tar x": True,
        "git log --oneline; git stash; git checkout .; printf 'old\\nwrong\\n' > a": False,
        "git show; git diff origin/main; sed -i s/draft/mended/ a": False,
        "echo job >> a; git diff > $TMPDIR/p; git checkout .; git apply $TMPDIR/p; sed -i /draft/d a": False,
        "git checkout -q origin/main; git checkout -q -; echo job >> a": False,
    }
    for script, is_noticed in scripts.items():
        machine.says(script)
        effects = machine.stage.capture({})
        assert effects.changes and effects.reverted == ("a",) * is_noticed, script
        machine.stage.discard()
    machine.step("git reset -q HEAD~")
    machine.says("git checkout .")
    assert machine.stage.capture({}).reverted == ("a",)


@under(EACH_PLACE)
def test_gits_side_effects_are_no_changes(machine, monkeypatch):
    monkeypatch.setattr("pactrun.git.frozen._LARGEST_DRAFT", 100)
    machine.write({".gitattributes": "*.bat text=auto\n", "private": "a\n", "run.bat": "a\r\n"})
    (machine.project / "private").chmod(0o600)
    machine.commit()
    machine.write({"tool/notes": "draft", "large": "x" * 200})
    git(machine.project / "tool", "init", "-q")
    (machine.project / "uploads/new").mkdir(parents=True)

    assert machine.step("echo x | tee -a private run.bat; git reset --hard; git clean -ffdx") == {}
    assert machine.says("cat tool/notes; ls uploads; wc -c < large").split() == ["draftnew", "200"]
    machine.step("echo b >> private; printf 'b\\r\\n' >> run.bat; git stash; git stash pop")
    assert machine.known["private"].after.mode == 0o600 and machine.content("run.bat") == "a\r\nb\r\n"
    meant = machine.step("git status; chmod 644 private; rmdir uploads/new")
    assert meant == {"private": "modified", "uploads/new": "deleted"}


@under(EACH_MECHANISM)
def test_branches_switch_and_folders_move_around_hidden_files(machine):
    machine.write({"app/.envrc": "A=1", "app/a": "a", "lib/b": "b"})
    machine.commit()
    git(machine.project, "checkout", "-qb", "other")
    machine.write({"app/.envrc": "A=2", ".env.staging": "B=1"})
    machine.commit()
    git(machine.project, "checkout", "-q", "-")

    assert machine.step("set -e; git checkout other; test ! -e .env.staging; git checkout -") == {}
    assert machine.says("git mv lib pkg && git status --short") == "R  lib/b -> pkg/b"
    assert machine.keep()["pkg/b"] == "added"
    assert machine.says("git -c 'a.b=c d' --no-pager -C app mv ../pkg ../lib && ls lib") == "b"
    machine.stage.discard()
    machine.says("git mv app core")
    assert machine.stage.capture(machine.known).unseen == ("app/.envrc",)


@under(EACH_PLACE[:1])
def test_a_hidden_file_is_withheld_under_its_earlier_names(machine):
    lines = "".join(f"SETTING_{n}=dummy-{n}\n" for n in range(9))
    machine.write({"first": lines, "a": "public"})
    machine.commit()
    machine.open(job="before")
    git(machine.project, "checkout", "-qb", "other")
    for old, new in (("first", "second"), ("second", ".env")):
        git(machine.project, "mv", old, new)
        machine.write({new: f"{lines}{new}\n"})
        machine.commit()
    machine.open(job="after")
    assert "dummy-" not in (seen := machine.says(EVERYTHING)) and "public" in seen


@under(EACH_PLACE[:1])
@pytest.mark.parametrize("others", [0, 200])
def test_a_secret_that_was_moved_to_an_untracked_file_is_withheld_from_history(machine, others):
    machine.write({".gitignore": ".env\n.netrc\n", "login": "dummy-plain", "notes": "port 3000 in-history"})
    machine.write({"a.py": "KEY = 'dummy-token-0001'\n", "b.py": "URL = 'db://me:dummy-0002@db'\n"})
    machine.commit()
    machine.write({"a.py": "KEY = from_env()\n", "notes": "new"})
    machine.commit()
    machine.open(job="before")
    machine.write(
        {
            ".env": "API_KEY=dummy-token-0001\nURL=db://me:dummy-0002@db\nPORT=3000\n" + "#" * 4000,
            "b.py": "draft",
        }
    )
    machine.write({".secrets": "".join(f"KEY=other-key-{n:04}\n" for n in range(others))})
    (machine.project / "login").rename(machine.project / ".netrc")

    machine.open(job="after")

    assert "dummy-" not in (seen := machine.says(EVERYTHING)) and "in-history" in seen
    assert machine.step("git checkout .; git reset --hard") == {}


@under(EACH_PLACE[:1])
def test_an_ignored_repository_shows_its_history_unless_that_holds_a_secret_or_a_stash(machine):
    machine.write({".gitignore": "clones/\n"})
    machine.commit()
    for name in ("plain", "stashed", "cleaned"):
        write(folder := machine.project / "clones" / name, {"a": f"in-{name}"})
        write(folder, {".env": "dummy-1"} if name == "cleaned" else {})
        for arguments in (("init", "-q"), ("add", "."), ("commit", "-qm", "Other")):
            git(folder, *arguments)
    git(folder, "rm", "-q", ".env")
    git(folder, "commit", "-qm", "Remove it")
    machine.write({"clones/stashed/a": "dummy-2"})
    git(machine.project / "clones/stashed", "stash")
    seen = machine.says("for at in clones/*; do git -C $at log --all -p -m; done; true")
    assert "dummy-" not in seen and "in-plain" in seen


@under(EACH_PLACE[:1])
def test_git_has_new_commits_in_a_later_job_and_keeps_a_copy_of_an_example(machine):
    machine.write({".env": "A=\n", ".env.example": "A=\n"})
    machine.commit()
    machine.open(job="first")
    machine.write({"b": "later\n", "id_rsa": "dummy-1"})
    machine.commit()
    machine.open(job="second")
    assert machine.says("git show HEAD:b HEAD:.env.example").split() == ["later", "A="]
    assert "dummy-" not in machine.says(EVERYTHING)
