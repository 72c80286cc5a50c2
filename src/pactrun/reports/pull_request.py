"""`--pr`: pushing a job's branch, and opening a pull request whose body is its receipt.

Each of the two is safe to repeat after a kill. The remote is asked for the commit before it is pushed, and
`gh` for the branch's pull request before one is made.
"""

import json
import shlex
import shutil
import subprocess
import tempfile
from contextlib import suppress

from pactrun.core.errors import PactError, Unavailable, UsageError
from pactrun.core.record import Record
from pactrun.core.text import one_line
from pactrun.git.command import GitError, git
from pactrun.git.remote import Remote
from pactrun.jobs import records as r
from pactrun.jobs import signing
from pactrun.jobs.gc import tidy_after
from pactrun.jobs.job import Job
from pactrun.jobs.observer import Observer
from pactrun.jobs.store import Store
from pactrun.journal.faults import durable
from pactrun.models.keys import without_keys
from pactrun.reports.receipt_markdown import FOOTER, receipt_markdown
from pactrun.settings.programs import safe_path
from pactrun.settings.sources import Settings
from pactrun.stage.destinations.branch import Branch

_SECONDS = 120
_FIELDS = "url,body,isDraft,isCrossRepository"
_LONGEST_TITLE = 200


def plan_pull_request(settings: Settings, branch: str, remote_name: str | None = None) -> r.PullRequest:
    """Where it would go. Raises unless that remote answers."""
    top, current = settings.project.top, ""
    with suppress(GitError):
        current = git(top, "symbolic-ref", "--short", "HEAD").decode(errors="replace").strip()
    names = git(top, "remote").decode(errors="replace").split()
    name = remote_name or (names[0] if len(names) == 1 else "origin")
    if name not in names:
        raise UsageError(
            f'--pr pushes to the remote "{name}", and there is none. Add it: git remote add {name} URL'
        )
    try:
        refs = _remote(settings, name).refs(top)
    except Unavailable as error:
        raise UsageError(f"--pr could not push. {error}") from None
    return r.PullRequest(name, current if f"refs/heads/{current}" in refs and current != branch else None)


def require_room(settings: Settings, created: r.Created) -> None:
    """The push never forces, so the job has to start from whatever the remote has of its branch."""
    assert created.pr and created.branch and created.revision
    name, branch, top = created.pr.remote, created.branch, settings.project.top
    there = _remote(settings, name).refs(top).get(f"refs/heads/{branch}")
    if there and not _leads_to(settings, there, created.revision):
        way = shlex.join(["git", "fetch", name, f"{branch}:{branch}"])
        advice = f"Get them first: {way}" if created.onto else "Choose another name."
        raise UsageError(
            f"Branch {branch} has commits on {name} that are not here, so --pr could not push. {advice}"
        )


def require_published(settings: Settings, created: r.Created) -> None:
    """A push cannot be taken back, so a new branch must not carry commits that the user has not pushed.

    A branch that exists was named with `--onto`, or is the job's own, so pushing it is what was asked for.
    """
    assert created.pr and created.branch and created.revision
    name, top = created.pr.remote, settings.project.top
    if Branch(settings.project, created.branch).head() or _remote(settings, name).has(top, created.revision):
        return
    raise UsageError(
        f"The job would start from commit {created.revision[:12]}, which is not on {name}, so --pr would"
        " publish your commits too. Push them first, or use --branch without --pr."
    )


def require_gh(settings: Settings) -> None:
    try:
        _gh(settings, "auth", "status")
    except Unavailable as error:
        raise UsageError(f"--pr needs a login to GitHub. Run: gh auth login. {error}") from None


def conclude(store: Store, job: Job, settings: Settings, observer: Observer) -> None:
    """End a job whose work is over, once its commits are pushed and have their pull request."""
    assert job.concluded and job.created.pr and job.created.branch and job.plan.tip

    def record(*records: Record) -> None:
        for event, each in zip(signing.record(store, job, settings, *records), records, strict=True):
            observer.event(job, event, each)

    try:
        if not (job.pushed or job.created.remote):  # A fleet's job has landed on the remote.
            _push(settings, _remote(settings, job.created.pr.remote), job.created.branch, job.plan.tip)
            record(r.Pushed(job.plan.tip))
        record(r.Opened(_open(store, job, settings)), job.concluded)
    except PactError as error:
        reason = f"Its commits are on branch {job.created.branch}, and in no pull request yet. {error}"
        with suppress(PactError):
            record(r.Interrupted(reason))
        raise Unavailable(reason) from error
    tidy_after(store, job, settings, observer)


def _push(settings: Settings, remote: Remote, branch: str, commit: str) -> None:
    top, ref = settings.project.top, f"refs/heads/{branch}"
    there = remote.refs(top).get(ref)
    if there and (_leads_to(settings, commit, there) or there == Branch(settings.project, branch).head()):
        return  # The second is for a person who has rebased the branch, and pushed it.
    if there and not _leads_to(settings, there, commit):
        raise Unavailable(
            "Somebody else has pushed to it. Merge or rebase the branch, push it, and then resume."
        )
    with durable("pull_request.push"):
        remote.push(top, branch, commit)


def _leads_to(settings: Settings, earlier: str, later: str) -> bool:
    with suppress(GitError):
        git(settings.project.top, "merge-base", "--is-ancestor", earlier, later)
        return True
    return False


def _open(store: Store, job: Job, settings: Settings) -> str:
    """Returns its address. One that is open already is brought up to date, unless a person wrote its body."""
    assert job.concluded and job.created.pr and job.released
    ended = store.load(job.id)
    ended.apply(job.concluded, job.seq, job.epoch, job.updated_at)
    is_draft = job.concluded.state != "landed" or job.created.through is not None
    which = [
        "--head",
        job.created.branch or "",
        *(["--repo", job.created.remote] if job.created.remote else []),
    ]
    with tempfile.NamedTemporaryFile("w", encoding="utf-8", errors="replace", suffix=".md") as body:
        body.write(receipt_markdown(store, ended, settings))
        body.flush()
        if found := _first(_gh(settings, "pr", "list", *which, "--json", _FIELDS)):
            url = str(found["url"])
            is_a_receipt = str(found.get("body", FOOTER)).strip().endswith(FOOTER)
            if is_a_receipt:
                _gh(settings, "pr", "edit", url, "--body-file", body.name)
            if is_a_receipt and found.get("isDraft") and not is_draft:
                _gh(settings, "pr", "ready", url)
            return url
        base = job.released.base_branch or job.created.pr.base
        options = ["--title", one_line(job.contract.title, _LONGEST_TITLE), "--body-file", body.name]
        options += [*(["--base", base] if base else []), *(["--draft"] if is_draft else [])]
        with durable("pull_request.create"):
            return one_line(_gh(settings, "pr", "create", *which, *options).strip().rpartition("\n")[2], 500)


def _first(listed: str) -> dict[str, object] | None:
    try:
        ours = (each for each in json.loads(listed) if each["url"] and not each.get("isCrossRepository"))
        return next(map(dict, ours), None)
    except (ValueError, TypeError, KeyError):
        return None


def _remote(settings: Settings, name: str) -> Remote:
    url = git(settings.project.top, "remote", "get-url", "--push", "--", name)
    return Remote(url.decode(errors="surrogateescape").strip(), settings.project.top)


def _gh(settings: Settings, *arguments: str) -> str:
    if not (program := shutil.which("gh", path=safe_path(settings.environ.get("PATH")))):
        raise UsageError("--pr needs gh, GitHub's command line, and it is not on PATH. Install it.")
    what = " ".join(("gh", *arguments[:2]))
    try:
        done = subprocess.run(
            [program, *arguments],
            cwd=settings.project.top,
            env={**without_keys(settings.environ), "GH_PROMPT_DISABLED": "1", "NO_COLOR": "1"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise Unavailable(f"{what} gave no answer.") from None
    if done.returncode:
        raise Unavailable(f"{what} exited {done.returncode}: {one_line(' '.join(done.stderr.split()), 300)}")
    return done.stdout
