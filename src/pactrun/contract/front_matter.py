"""The terms between the `---` lines.

YAML is composed and never constructed. Every value stays the text that was typed (`010`, `1:30`, `true`,
`0.10`), and aliases are not expanded.
"""

import re
from typing import TYPE_CHECKING, Any

from msgspec import Struct

from pactrun.contract.inline import ODD_SPACE
from pactrun.contract.source import Source, quoted
from pactrun.core.errors import UsageError
from pactrun.core.text import closest
from pactrun.settings.config import SCALARS, require_provider
from pactrun.settings.terms import DEFAULTS, TERMS, Terms, parse_term

if TYPE_CHECKING:
    from yaml import Node

_SIZE_LIMIT = 64 << 10
_BELONGS_BELOW = (
    r"scope|never|steps|run|checks?|criteria|done.when|verify|acceptance(.criteria)?"
    r"|protect(ed)?|deny|exclude"
    r"|forbid(den)?|read.?only|writ(e|able)|allow(ed)?|(allow|deny|denied|forbid"
    r"|protect|exclude|write).*.(paths|files)"
)
# What people call a term when they guess its name.
_OTHER_NAMES = {
    "budget": r"cost|spend|usd|dollars|price",
    "timeout": r"time.limit|max.(time|duration|minutes|runtime)|deadline",
    "attempts": r"retry|retries|tries|max.iterations",
    "backend": r"^agent$",
    "setup": r"^(install|bootstrap|prepare|before)$",
    "network": r"hosts|domains|internet|offline|egress",
    "env": r"environment|secrets|variables",
    "memory": r"ram|mem",
}
# Other tools have keys that resemble the remaining terms, such as `ready` and `outputs`.
_UNMISTAKABLE = ("budget", "timeout", "attempts", "backend", "setup", "network")
# To another tool, these mean one of its own aliases, how long the work will take, and a country.
_SHARED_WITH_OTHER_TOOLS = ("model", "effort", "land")


class FrontMatter(Struct, frozen=True):
    terms: Terms = Terms()
    title: str = ""
    end: int = 0
    """The first line of the Markdown."""
    others: dict[str, str] = {}
    """Other tools' keys, with the value where it is plain text."""


def read_front_matter(source: Source) -> FrontMatter:
    filled = [number for number, line in enumerate(source.lines) if line.strip()]
    if len(filled) < 2 or not _is_rule(source.lines[filled[0]]):
        return FrontMatter()
    start = filled[0] + 1
    end = next(
        (n for n in filled[1:] if _is_rule(source.lines[n]) or source.lines[n].rstrip() == "..."), None
    )
    if end is None:
        if re.match(r"\s*[\w-]+\s*:", source.lines[filled[1]]):
            raise source.error(filled[0], "the front matter is never closed. End it with a line of ---.")
        return FrontMatter()
    if _is_markdown(source.lines[filled[1] : end]):
        return FrontMatter()
    text = "\n".join(map(_tidy, source.lines[start:end])) + "\n"
    if len(text) > _SIZE_LIMIT:
        raise source.error(filled[0], "the front matter is larger than the limit of 64 KiB.")
    values: dict[str, Any] = {}
    title, others = "", {}
    for name, node in _pairs(source, text, start):
        line, typed = start + name.start_mark.line, str(name.value).strip("“”‘’ ")
        key = typed.lower()
        if key in values:
            raise source.error(line, f"{key} is set twice. Keep one.")
        if key in _SHARED_WITH_OTHER_TOOLS and (objection := _not_ours(key, node, text)):
            others[key] = node.value if isinstance(node.value, str) else ""
            source.warn(line, f"{quoted(key)} is ignored. {objection}")
        elif key in TERMS:
            with source.at(line):
                values[key] = _term(key, node, text)
        elif key == "title" and isinstance(node.value, str):
            title = node.value
        else:
            others[key] = node.value if isinstance(node.value, str) else ""
            if re.sub("[-_]", "", key) in ("dependson", "depends", "blockedby", "needs") and node.value:
                source.warn(
                    line, f"{quoted(typed)} is ignored. To order the briefs of a batch, write after:."
                )
            _consider_foreign(source, line, re.sub(r"(?<=[a-z])(?=[A-Z])", "_", typed).lower())
            _consider_nested(source, start, key, node)
    return FrontMatter(Terms(**values), title, end + 1, others)


def _is_markdown(lines: list[str]) -> bool:
    """Agents often put a whole plan between two rules. It has a title and sections, and sets no term."""
    has_outline = bool(lines) and lines[0].startswith("# ") and any(line.startswith("## ") for line in lines)
    return has_outline and not any(line.partition(":")[0].strip().lower() in TERMS for line in lines)


def _is_rule(line: str) -> bool:
    """Three or more hyphens, or the dash that an editor makes of them."""
    rule = line.rstrip()
    return rule in ("—", "–", "—-", "–-") or (rule.startswith("---") and not rule.strip("-"))


def _tidy(line: str) -> str:
    """YAML takes neither a tab nor a non-breaking space where people use them as spaces."""
    if line.isascii() and "\t" not in line:
        return line.rstrip()
    line = re.sub(ODD_SPACE, " ", line).rstrip()
    return re.sub(r"^\s*(?:-|[\w-]+\s*:)\s*", lambda found: found[0].replace("\t", "  "), line)


def _pairs(source: Source, text: str, start: int) -> list[tuple["Node", "Node"]]:
    import yaml

    try:
        root = yaml.compose(text, yaml.BaseLoader)
    except yaml.MarkedYAMLError as error:
        unfinished = (error.context or "").startswith(("while parsing a flow", "while scanning"))
        mark = error.context_mark if unfinished and error.context_mark else error.problem_mark
        advice = "Write key: value, and put a value with * : # or brackets in straight quotes."
        line = start + (mark.line if mark else 0)
        raise source.error(line, f"the front matter is not valid YAML: {error.problem}. {advice}") from None
    except (yaml.YAMLError, ValueError, OverflowError):
        raise source.error(start, "the front matter holds a character that YAML does not allow.") from None
    except RecursionError:
        raise source.error(start, "the front matter is nested too deeply.") from None
    if root is None:
        return []
    if not isinstance(root, yaml.MappingNode) or not all(isinstance(k.value, str) for k, _ in root.value):
        raise source.error(start, "the front matter is not lines of key: value, such as budget: 2.00.")
    return list(root.value)


def _term(key: str, node: "Node", text: str) -> Any:
    import yaml

    is_list = isinstance(getattr(DEFAULTS, key), tuple)
    items = node.value if is_list and isinstance(node, yaml.SequenceNode) else [node]
    for item in items:
        if not isinstance(item, yaml.ScalarNode):
            wanted = "a list of text. Put an entry that has a colon in quotes" if is_list else "one value"
            raise UsageError(f"{key} takes {wanted}.")
        if text.startswith("!", item.start_mark.index):
            raise UsageError(f"YAML would drop the ! from {key}. Put the value in straight quotes.")
    if items == [node] and not node.style and node.value in ("null", "~"):  # type: ignore[attr-defined]
        return None
    if len({id(item) for item in items}) < len(items):
        raise UsageError(f"{key} repeats an alias. Write each entry out.")
    return parse_term(key, [item.value for item in items] if is_list else node.value)


def _not_ours(key: str, node: "Node", text: str) -> str | None:
    """Why the value is not one of Pact's."""
    try:
        if (value := _term(key, node, text)) and key == "model":
            require_provider(value)
    except UsageError as error:
        if key == "land" and re.search(r"(?i)step|job|next|each", str(node.value)):
            return None  # That was meant for Pact, so it is an error.
        return f"For Pact, {error}"
    return None


def _consider_foreign(source: Source, line: int, key: str) -> None:
    """Keys of other tools are ignored, but not one that was probably meant for Pact."""
    if key == "<<":
        raise source.error(line, 'there is no term "<<". Write each key out.')
    if key in SCALARS and key != "version":
        advice = f"Put it in config.toml, or set PACT_{key.upper()}."
        source.warn(line, f"{quoted(key)} is a setting, and is ignored in front matter. {advice}")
        return
    misspelt = closest(key[:40], TERMS, 0.8)
    if misspelt in _UNMISTAKABLE:
        raise source.error(line, f'there is no term {quoted(key)}. Did you mean "{misspelt}"?')
    if meant := misspelt or next((term for term in TERMS if _resembles(key, term)), None):
        source.warn(line, f'{quoted(key)} is ignored. Did you mean "{meant}"?')
    elif re.fullmatch(_BELONGS_BELOW, key):
        source.warn(
            line, f"{quoted(key)} is ignored in front matter. Write it under Scope, Steps or Done when."
        )


def _resembles(key: str, term: str) -> bool:
    """As `max_budget` does `budget`, `evn` does `env`, and `retries` does `attempts`."""
    spaced = re.sub(r"[-_.]", " ", key[:80])
    return sorted(term) == sorted(key) or bool(
        re.search(rf"\b({term}|{_OTHER_NAMES.get(term, term)})\b", spaced)
    )


def _consider_nested(source: Source, start: int, key: str, node: "Node") -> None:
    """A term under a key such as `limits:` or `pact:` sets nothing."""
    import yaml

    for name, _ in node.value if isinstance(node, yaml.MappingNode) else ():
        if isinstance(name.value, str) and name.value.lower() in TERMS:
            advice = "Write it at the start of its line."
            source.warn(
                start + name.start_mark.line, f"{name.value} is ignored under {quoted(key)}. {advice}"
            )
