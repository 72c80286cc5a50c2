"""Templates, and the policy of a page that stands alone."""

import hashlib
from base64 import b64encode
from datetime import datetime
from functools import cache
from importlib.resources import files

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from pactrun.core.text import count, dollars, duration, one_line, printable, without_colours

STYLE = files("pactrun.pages").joinpath("style.css").read_text(encoding="utf-8")
STANDALONE_POLICY = (
    f"default-src 'none'; style-src 'sha256-{b64encode(hashlib.sha256(STYLE.encode()).digest()).decode()}';"
    " img-src data:; base-uri 'none'; form-action 'none'"
)
"""For a page that extends `standalone.html`: its own style and images apply, and nothing loads or runs."""


@cache
def templates(*packages: str) -> Environment:
    """The `templates` folders of `packages`, and the shared one."""
    environment = Environment(
        loader=ChoiceLoader([PackageLoader(package) for package in (*packages, "pactrun.pages")]),
        autoescape=True,
        finalize=_undisguised,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters |= {
        "counted": count,
        "dollars": dollars,
        "duration": duration,
        "line": one_line,
        "moment": moment,
        "terminal": terminal,
    }
    environment.globals |= {"style": Markup(STYLE), "standalone_policy": STANDALONE_POLICY}
    return environment


def moment(time: datetime | str, form: str = "%d %b %Y, %H:%M %Z") -> str:
    return (datetime.fromisoformat(time) if isinstance(time, str) else time).astimezone().strftime(form)


def terminal(output: str) -> str:
    """`output` without colours, and with only the last drawing of a line that was redrawn."""
    lines = without_colours(output).rstrip().split("\n")
    return "\n".join(line.rstrip("\r").rpartition("\r")[2] for line in lines)


def _undisguised(value: object) -> object:
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value
