import os
import subprocess

import pytest

from pactrun.core.errors import UsageError
from pactrun.settings.places import Project, make_home
from pactrun.settings.signing import SigningKey
from pactrun.settings.sources import Settings


def git(folder, *words):
    identity = ["-c", "user.name=Ada", "-c", "user.email=ada@example.com"]
    environ = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
    subprocess.run(["git", *identity, *words], cwd=folder, env=environ, check=True, capture_output=True)


@pytest.fixture
def home(tmp_path):
    return tmp_path / "pact-home"


@pytest.fixture
def repo(tmp_path):
    git(tmp_path, "init", "repo")
    (tmp_path / "repo/sub").mkdir()
    return tmp_path / "repo"


def test_a_subfolder_is_the_root_and_the_repository_is_the_top(repo, home):
    assert Project.find(repo, home) == Project(repo, repo, repo / ".git", repo / ".git")
    assert Project.find(repo / "sub", home) == Project(repo / "sub", repo, repo / ".git", repo / ".git")


def test_a_subfolder_uses_the_repositorys_config(repo, home):
    (repo / ".pact").mkdir()
    (repo / ".pact/config.toml").write_text("attempts = 9")
    assert Settings(repo / "sub", {"PACT_HOME": str(home)}).terms.attempts == 9


def test_a_linked_worktree_is_its_own_top_and_the_same_project(repo, home, tmp_path):
    git(repo, "commit", "--allow-empty", "-m", "Start")
    git(repo, "worktree", "add", "../linked")
    linked = Project.find(tmp_path / "linked", home)
    assert (linked.top, linked.common_dir) == (tmp_path / "linked", repo / ".git")
    assert linked.identity(create=True) == Project.find(repo, home).identity()


def test_a_repository_keeps_its_identity_when_it_moves(repo, home, tmp_path):
    identity = Project.find(repo, home).identity(create=True)
    assert Project.find(repo.rename(tmp_path / "moved"), home).identity() == identity


def test_a_plain_folder_is_known_by_its_path_and_left_as_it_is(tmp_path, home):
    (plain := tmp_path / "plain").mkdir()
    project = Project.find(plain, home)
    assert project == Project(plain, plain)
    assert project.identity(create=True) != Project.find(tmp_path / "other", home).identity()
    assert list(plain.iterdir()) == []


def test_a_repository_of_dotfiles_does_not_own_the_folders_in_home(repo, home, monkeypatch):
    monkeypatch.setenv("HOME", str(repo))
    assert Project.find(repo / "sub", home).git_dir is None
    with pytest.raises(UsageError, match="your home folder"):
        Project.find(repo, home).require_stageable(home)


@pytest.mark.parametrize(
    ("root", "pact_home", "message"),
    [
        ("repo", "repo/sub", "holds PACT_HOME"),
        ("repo/sub", "repo", "inside PACT_HOME"),
        ("repo/.git", "h", "git"),
    ],
)
def test_a_project_that_overlaps_the_machinery_is_refused(repo, tmp_path, root, pact_home, message):
    with pytest.raises(UsageError, match=message):
        Project.find(tmp_path / root, tmp_path / pact_home).require_stageable(tmp_path / pact_home)


def test_the_home_folder_and_its_one_signing_key_are_private(home):
    home.mkdir(mode=0o755)
    assert SigningKey(make_home(home)).public.id == SigningKey(home).public.id
    assert [path.stat().st_mode & 0o777 for path in (home, *home.iterdir())] == [0o700, 0o600]
