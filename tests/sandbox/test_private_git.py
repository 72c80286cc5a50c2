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


@under(EACH_PLACE[:1])
@pytest.mark.parametrize("script", ["git reset --hard HEAD~", "git checkout HEAD~ -- a"])
def test_git_going_back_past_the_users_work_is_noticed(machine, script):
    machine.write({"a": "old\n"})
    machine.commit()
    machine.write({"a": "draft\n"})
    machine.says(script)
    assert machine.stage.capture({}).reverted == ("a",)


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
