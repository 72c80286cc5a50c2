"""Looking at a page: its text, the element that a target names, and what a deed would do to it."""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct
from playwright.sync_api import ElementHandle, Error, Locator, Page

from pactrun.agents.browser.messages import Deed, Preview
from pactrun.core.text import clip, some

_CONTROLS = Path(__file__).with_name("controls.js").read_text(encoding="utf-8")
_LONGEST_TEXT = 200_000


class Impossible(Exception):
    """The deed does not fit the page. The message is for the planner."""


class Absent(Impossible):
    """What the deed names is not there, or not yet."""


class _Submission(Struct, frozen=True):
    method: str
    url: str
    fields: list[tuple[str, str]]


class _Control(Struct, frozen=True):
    kind: str
    name: str
    id: str
    value: str
    link: str
    password: bool
    downloads: bool
    submits: _Submission | None

    def __str__(self) -> str:
        words = [self.kind, _quoted(self.name), self.id and f"#{self.id}", self.link and f"to {self.link}"]
        return " ".join(filter(None, words))


def text_of(page: Page) -> str:
    controls = msgspec.convert(page.evaluate(_CONTROLS), list[_Control])
    sections = {
        "Text": [clip(page.evaluate("document.documentElement?.innerText ?? ''").strip(), _LONGEST_TEXT)],
        "Controls": [f"- {each}" + (f" = {_quoted(each.value)}" if each.value else "") for each in controls],
        "Tools": [
            f"- {tool['name']}: {tool['description']} Input: {json.dumps(tool.get('inputSchema'))}"
            for tool in page.webmcp.tools()
        ],
    }
    parts = ("\n".join([f"{title}:", *lines]) for title, lines in sections.items() if any(lines))
    return "\n\n".join([f"{page.url} {_quoted(page.title())}", *parts])


def find(page: Page, deed: Deed) -> ElementHandle:
    for locator in _candidates(page, deed):
        found = []
        with suppress(Error):  # Most names are not valid CSS.
            found = locator.filter(visible=True).element_handles()
        if len(found) == 1:
            return found[0]
        if found:
            named = some(str(_control(each)) for each in found[:20])
            raise Impossible(f"{_quoted(deed.target)} matches several: {named}. Use a CSS selector.")
    raise Absent(f"Nothing on the page matches {_quoted(deed.target)}.")


def preview_of_element(page: Page, deed: Deed, element: ElementHandle) -> Preview:
    control = _control(element)
    where = f"{control} on {page.url}"
    if deed.verb == "fill" and control.password:
        return Preview(f"types a password into the {where}", "types into a password field")
    if deed.verb == "fill":
        return Preview(f"types {_quoted(deed.text)} into the {where}")
    if form := control.submits:
        fields = ", ".join(f"{_quoted(name)}: {_quoted(value)}" for name, value in form.fields)
        return Preview(f"clicks the {where}, sending {form.method} {form.url} {{{fields}}}", "submits a form")
    return Preview(f"clicks the {where}", "downloads a file" if control.downloads else None)


def preview_of_tool(page: Page, deed: Deed) -> tuple[Preview, bool]:
    """Also whether the page declares that the tool only reads."""
    tools = {tool["name"]: tool for tool in page.webmcp.tools()}
    if not (tool := tools.get(deed.target)):
        raise Absent(f"The page has no tool {_quoted(deed.target)}. It has: {some(tools, 30) or 'none'}.")
    hints = tool.get("annotations") or {}
    detail = f"calls the tool on {page.url} that describes itself as {_quoted(tool['description'])}"
    danger = "calls a consequential tool" if hints.get("consequential") else None
    return Preview(detail, danger), bool(hints.get("readOnly"))


def is_password(element: ElementHandle) -> bool:
    return _control(element).password


def _candidates(page: Page, deed: Deed) -> Iterator[Locator]:
    """The ways to read a target, most exact first."""
    target = deed.target
    for exact in (True, False):
        if deed.verb == "click":
            button, link = (page.get_by_role(role, name=target, exact=exact) for role in ("button", "link"))
            yield button.or_(link)
        yield page.get_by_label(target, exact=exact)
        yield page.get_by_placeholder(target, exact=exact)
        if exact:
            yield page.locator(f"css=[name={_quoted(target)}]")
            yield page.locator(f"css={target}")
        if deed.verb == "click":
            yield page.get_by_text(target, exact=exact)


def _control(element: ElementHandle) -> _Control:
    return msgspec.convert(element.evaluate(_CONTROLS), _Control)


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
