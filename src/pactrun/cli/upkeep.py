"""The commands that set Pact up and keep it within bounds."""

from datetime import timedelta
from importlib import resources
from pathlib import Path

import click

from pactrun.api import Pact, UsageError
from pactrun.cli.screen import Line, Screen, Span, json_option, print_json
from pactrun.cli.session import open_pact
from pactrun.core.text import count, dollars, one_line, size, some
from pactrun.models.governor import Governor
from pactrun.models.ledger import Spend
from pactrun.settings import trust as trusted
from pactrun.settings.terms import parse_duration, parse_money, parse_size


@click.command()
@json_option
def init(as_json: bool) -> None:
    """Write .pact/config.toml and .env.example. Both are optional."""
    from pactrun.models.keys import KEY_VARIABLES

    settings = open_pact().settings
    settings.project.require_stageable(settings.home)
    keys = "".join(f"# {name}=\n" for name in sorted(KEY_VARIABLES))
    files = {
        ".pact/config.toml": resources.files("pactrun.settings").joinpath("template.toml").read_text("utf-8"),
        ".env.example": f"# Pact needs one of these. Copy this to .env, and have git ignore that.\n{keys}",
    }
    written = [name for name in files if not (Path(name).exists() or Path(name).is_symlink())]
    for name, text in files.items():
        if name in written:
            try:
                Path(name).parent.mkdir(exist_ok=True)
                Path(name).write_text(text, encoding="utf-8")
            except OSError as error:
                raise UsageError(f"Cannot write {name}: {error.strerror}.") from None
        Screen(err=as_json).say(f"Wrote {name}" if name in written else f"Kept your {name}")
    if as_json:
        print_json({"written": written})


@click.command()
@json_option
def config(as_json: bool) -> None:
    """Show the settings in force here, and where each API key comes from."""
    from pactrun.api.reports.overview import configuration

    rows = configuration(open_pact())
    print_json(rows) if as_json else Screen().table({key: [value] for key, value in rows.items()}, 15)


@click.command()
@json_option
def trust(as_json: bool) -> None:
    """Let this project's config and .env widen what jobs may do.

    Trust is for the files as they are now. An edit ends it.
    """
    from pactrun.api.trusting import untrusted_files

    screen, done = Screen(err=as_json), []
    # Trusting the config can name a model, and so make the .env matter.
    while found := untrusted_files(settings := open_pact().settings):
        trusted.trust(settings.home, found[0].file, found[0].text)
        screen.say(f"Trusted {found[0].file}:", *(f"\n  {line}" for line in found[0].asks_for))
        done.append(str(found[0].file))
    if not done:
        screen.say("Nothing in this project waits to be trusted.")
    if as_json:
        print_json({"trusted": done})


def offer_trust(screen: Screen, source: str | Path) -> None:
    """Ask once about each file. A no is remembered too."""
    from pactrun.api.brief import read_brief
    from pactrun.api.permissions import backends_in_use
    from pactrun.api.trusting import untrusted_files
    from pactrun.cli.terminal.questions import choose

    settings = Pact().settings
    contract = read_brief(settings, source, (), (), {}).contract
    needs_models = bool(backends_in_use(contract)) or any(
        each.command is None for each in contract.all_criteria
    )
    for found in untrusted_files(settings, models=needs_models):
        if not trusted.was_asked(settings.home, found.file, found.text):
            screen.say(
                f"{found.file} asks for more than your own settings allow:",
                *(f"\n  {line}" for line in found.asks_for),
            )
            if said := choose(screen, "Trust it?", {"y": "yes", "n": "no"}, default="n"):
                trusted.trust(settings.home, found.file, found.text, granted=said == "y")


@click.group(invoke_without_command=True)
@click.option(
    "--days", type=click.IntRange(1, 3650), default=30, metavar="N", help="How far back. Default: 30."
)
@json_option
@click.pass_context
def budget(context: click.Context, days: int, as_json: bool) -> None:
    """Show spend by day, job and model, or set the daily cap."""
    if context.invoked_subcommand:
        return None
    pact, screen = open_pact(), Screen()
    governor = Governor(pact.store.journal, pact.settings)
    cap, left, spent = governor.daily_cap(), governor.left_today(), governor.report(days)
    by_day = {day.isoformat(): spend for day, spend in spent.by_day.items()}
    if as_json:
        groups = {"by_day": by_day, "by_job": spent.by_job, "by_model": spent.by_model}
        return print_json({"daily_cap_usd": cap, "left_today_usd": left, "today": governor.today(), **groups})
    titles = {each.job: each.title for job in list(spent.by_job)[:10] if (each := pact.store.listing(job))}
    screen.say(
        Span(f"{dollars(left)} of today's {dollars(cap)} is left.", "strong"),
        Span("  pact budget set USD", "dim"),
    )
    screen.table(
        {
            "By day": [_spend(spend, day) for day, spend in by_day.items()],
            "By job": [
                _spend(spent.by_job[job], f"{job}  {one_line(title, 40)}") for job, title in titles.items()
            ],
            "By model": [_spend(spend, model) for model, spend in spent.by_model.items()],
        },
        label_width=8,
    )


@budget.command("set", context_settings={"ignore_unknown_options": True})
@click.argument("usd")
@json_option
def set_cap(usd: str, as_json: bool) -> None:
    """Set the daily cap, in US dollars, for all of your projects."""
    pact, screen = open_pact(), Screen(err=as_json)
    governor, amount = Governor(pact.store.journal, pact.settings), parse_money("The daily cap", usd)
    governor.set_daily_cap(amount)
    screen.say(f"The daily cap is {dollars(amount)}.")
    if override := governor.daily_cap_override():
        screen.warn([f"Here it is {dollars(governor.daily_cap())}, because of {override}."])
    if as_json:
        print_json({"daily_cap_usd": governor.daily_cap(), "left_today_usd": governor.left_today()})


def _spend(spend: Spend, what: str) -> Line:
    unknown = (
        f", {spend.unpriced_calls} of unknown cost; {dollars(spend.counted_usd)} counted"
        if spend.unpriced_calls
        else ""
    )
    usage = (
        f"{count(spend.calls, 'call')}, {count(spend.input_tokens + spend.output_tokens, 'token')}{unknown}"
    )
    return [f"{dollars(spend.cost_usd):>8}  {what}", Span(f"  {usage}", "dim")]


@click.command()
@click.option("--keep", metavar="SIZE", help="Free space down to this. Default: the storage setting, 5GB.")
@click.option(
    "--older-than", metavar="DURATION", help="Also collect every job that ended longer ago than this."
)
@click.option("--all", "everything", is_flag=True, help="Collect every ended job.")
@click.option("--dry-run", is_flag=True, help="Only say what would go.")
@json_option
def gc(keep: str | None, older_than: str | None, everything: bool, dry_run: bool, as_json: bool) -> None:
    """Free storage, and say what can no longer be undone.

    Events and receipts are always kept, and so is everything of a job that has not ended.
    """
    from pactrun.jobs.storage import collect

    pact, screen = open_pact(), Screen(err=as_json)
    limit = parse_size("--keep", keep) if keep else pact.settings.get("storage")
    age = timedelta(seconds=min(parse_duration("--older-than", older_than), 1e10)) if older_than else None
    collected = collect(pact.store, limit, older_than=timedelta() if everything else age, dry_run=dry_run)
    screen.say(
        f"{'Would free' if dry_run else 'Freed'} {size(collected.freed)}; {size(collected.kept)} is kept."
    )
    for job in collected.no_undo:
        loss = "be undone" if job.state == "landed" else "be diffed, landed or reused"
        screen.say(
            f"  {job.job}  {'could' if dry_run else 'can'} no longer {loss}: {one_line(job.title, 60)}"
        )
    if collected.no_scratch:
        screen.say(f"  Scratch goes from: {some(job.job for job in collected.no_scratch)}")
    if not collected.no_undo:
        screen.say("Every job that could be undone still can be.")
    if as_json:
        print_json(collected)
