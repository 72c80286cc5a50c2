"""The commands that give an account of a job, and check one."""

from pathlib import Path

import click

from pactrun.api import Pact
from pactrun.cli.screen import Screen, json_option, mark, print_json
from pactrun.cli.session import open_fleet, open_holder, open_pact


@click.command()
@click.argument("job")
@click.option("--json", "as_json", is_flag=True, help="Print the signed form: a DSSE envelope.")
@click.option("--html", is_flag=True, help="Print one self-contained page.")
@click.option("--markdown", is_flag=True, help="Print a body for a pull request.")
def receipt(job: str, as_json: bool, html: bool, markdown: bool) -> None:
    """Print a job's receipt: what was checked, changed, spent and approved."""
    if [as_json, html, markdown].count(True) > 1:
        raise click.UsageError("Choose one of --json, --html and --markdown.")
    pact = open_holder(job)
    if as_json:
        print_json(pact.receipt(job))
    elif html:
        from pactrun.reports.receipt_page import receipt_page

        _print_file(receipt_page(pact.store, pact.load(job), pact.settings))
    elif markdown:
        from pactrun.reports.receipt_markdown import receipt_markdown

        _print_file(receipt_markdown(pact.store, pact.load(job), pact.settings))
    else:
        from pactrun.cli.terminal.result import print_result

        print_result(Screen(), pact, job, whole=True)


def _print_file(text: str) -> None:
    """A file is UTF-8, whatever the terminal's encoding."""
    click.echo(text.encode(), nl=False)


@click.command()
@click.argument("receipt_file", metavar="[RECEIPT]", required=False, type=click.Path(path_type=Path))
@click.option(
    "--key",
    "key_file",
    metavar="PEM",
    type=click.Path(path_type=Path),
    help="The signer's key, from pact key.",
)
@click.option("--fleet", is_flag=True, help="Verify the fleet's journal, instead of the local one.")
@json_option
def audit(receipt_file: Path | None, key_file: Path | None, fleet: bool, as_json: bool) -> int:
    """Verify the journal, or one signed receipt.

    RECEIPT is a file from pact receipt JOB --json. Exits 1 if anything was altered or is missing.
    """
    from pactrun.reports.audit import audit_journal, audit_receipt

    if key_file and not receipt_file:
        raise click.UsageError("--key is for checking a receipt. Name the receipt's file too.")
    if fleet and receipt_file:
        raise click.UsageError("--fleet is for the fleet's journal. Check a receipt without it.")
    # Not open_pact(), which would stop at a damaged journal before it is examined.
    if receipt_file:
        found = audit_receipt(Pact().settings, receipt_file, key_file)
    else:
        found = audit_journal((open_fleet() if fleet else Pact()).store)
    screen = Screen(err=as_json)
    for problem in found.problems:
        screen.hang([mark(False)], problem)
    if not found.problems:
        screen.hang([mark(True)], f"Intact. Checked {'; '.join(found.checked)}.")
    if as_json:
        print_json({"ok": not found.problems, "checked": found.checked, "problems": found.problems})
    return 1 if found.problems else 0


@click.command()
@json_option
def key(as_json: bool) -> None:
    """Print the public key that verifies your receipts."""
    from pactrun.settings.signing import SigningKey

    public = SigningKey(open_pact().store.home).public
    if as_json:
        print_json({"keyid": public.id, "pem": public.pem()})
    else:
        click.echo(public.pem(), nl=False)
