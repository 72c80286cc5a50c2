"""Scope sections: the paths that are enforced, and the prose that is only advice."""

import re

from pactrun.contract.blocks import Block
from pactrun.contract.inline import CODE, read_line, unemphasised, words
from pactrun.contract.source import Source, quoted
from pactrun.core.errors import UsageError
from pactrun.core.scope import Scope, clean_pattern

_NEGATION = re.compile(
    r"\b(?:never|not|no|don'?t|mustn't|cannot|except|excluding|excluded?|avoid|forbidden|untouched|unchanged"
    r"|read[- ]?only|off[- ]limits|out of scope|^out|other than|apart from|leave)\b|[❌🚫⛔✗]|^!",
    re.IGNORECASE,
)
_FILLER = frozenset(
    "a add added all allowed alone also and any anything are be but can change changed changes changing "  # noqa: SIM905
    "create created delete directories directory do edit edited editing edits ever everything file files "
    "folder folders for in inside is it may modifications modified modify modifying must needed new of only "
    "or path paths please remove scope should stay stays test tests the these this to touch touched touching "
    "under update within write you".split()
)
_PATHS = re.compile(rf"{CODE}(?:(?: ?\([^(){CODE}]{{0,80}}\))?(?:[,;/ &+]|\b(?:and|n?or)\b){{0,8}}{CODE})*+")
_BARE_PATH = re.compile(r"[\w.*@\[\]()\\/{}~-]+")
_ALLOWS = re.compile(r"\W{0,4}(?:allowed|only|may)\b", re.IGNORECASE)
_CAMEL_CASE = re.compile(r"(?=.*[a-z][A-Z])\w+")
_SET_OFF = re.compile(r" ?(?:[(:;,#→—–|]|-+ |\.(?: |$))")


class ScopeReader:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._write: dict[str, None] = {}
        self._never: dict[str, None] = {}

    @property
    def scope(self) -> Scope:
        return Scope(tuple(self._write), tuple(self._never))

    def read(self, blocks: list[Block], *, never: bool) -> bool:
        """Take the patterns from `blocks`, and return whether they say more, which an agent should read."""
        says_more, forbidding = False, never
        for index, block in enumerate(blocks):
            after = blocks[index + 1].text if index + 1 < len(blocks) else ""
            if any(text.startswith("|") and not text.strip("|:- ") for text in (block.text, after)):
                continue
            inner = forbidding
            if _introduces(block):
                inner = never or forbids(block.text)
                if block.kind != "item" or not block.children:
                    forbidding = inner
            else:
                for line, text in _lines(block):
                    says_more |= self._read_line(
                        line, text, forbidding and (never or not _ALLOWS.match(text))
                    )
                if block.text.rstrip("*_ ").endswith(":"):
                    inner = (
                        never or forbids(read_line(block.text).prose) or (forbidding and block.kind == "item")
                    )
                    forbidding = forbidding if block.children else inner
            says_more |= self.read(block.children, never=inner)
        return says_more

    def _read_line(self, line: int, text: str, never: bool) -> bool:
        prose, paths = _paths_in(text)
        first = _PATHS.search(prose)
        lead, rest = (prose[: first.start()], prose[first.end() :]) if first else (prose, "")
        named = paths[: first[0].count(CODE)] if first else []
        never = never or forbids(lead) or (forbids(rest) and says_only_whether(rest) and CODE not in rest)
        exact = says_only_whether(lead) and (never or says_only_whether(rest) or bool(_SET_OFF.match(rest)))
        fitting = [path for path in named if _is_path(path, never=never, alone=not words(rest))]
        # "Anything except `src/`" under "Never" means the opposite of what it names.
        if re.search(r"except|other than|apart from", lead, re.I) and len(_NEGATION.findall(lead)) > 1:
            exact = False
        if not (exact and fitting):
            self._source.warn(line, f"{quoted(text)} is only advice. Pact enforces paths, such as `src/`.")
            return True
        self._add(line, fitting, never)
        unread = [path for path in named if path not in fitting]
        others = paths[len(named) :]
        if not never and forbids(rest):
            exception = _PATHS.search(rest)
            clause = re.split(r"[(;,.—–]", rest[: exception.start()])[-1] if exception else ""
            if not (exception and forbids(clause) and says_only_whether(clause)):
                self._source.warn(
                    line, f"{quoted(fitting[0])} may change. The rest of the line is only advice."
                )
                return True
            self._add(line, others[: exception[0].count(CODE)], never=True)
            others = others[exception[0].count(CODE) :]
        if unread := unread + [path for path in others if never or re.search(r"[/*]", path)]:
            self._source.warn(
                line, f"{quoted(unread[0])} is only advice here. Give a path a line of its own."
            )
        return bool(unread) or not says_only_whether(rest)

    def _add(self, line: int, paths: list[str], never: bool) -> None:
        for path in paths:
            try:
                pattern = clean_pattern(re.sub(r":\d+(?:-\d+)?$", "", path.removeprefix("!")))
            except UsageError as error:
                if not never:
                    raise self._source.error(line, str(error)) from None
                self._source.warn(line, f"{quoted(path)} is outside the project, where nothing can change.")
                continue
            if re.search(r"\?|\{[^{}]*,", pattern):
                self._source.warn(line, f"in {quoted(pattern)}, only * is a wildcard. The rest is literal.")
            elif _CAMEL_CASE.fullmatch(pattern):
                self._source.warn(line, f"{quoted(pattern)} is read as a path. Pact cannot guard a symbol.")
            elif re.fullmatch(r"\*\.\w+", pattern):
                self._source.warn(
                    line, f"{pattern} covers only the top folder. **/{pattern} covers them all."
                )
            (self._never if never or path.startswith("!") else self._write)[pattern] = None


def forbids(prose: str) -> bool:
    return bool(_NEGATION.search(prose.replace("’", "'").replace("_", " ")))


def forbids_a_path(text: str) -> bool:
    """Whether `text`, which stands outside the scope, reads like one of its `never` lines."""
    if not re.match(r"\W{0,4}(?:never|do not|don.t)\b", text, re.IGNORECASE):
        return False
    prose, paths = _paths_in(text)
    return bool(paths) and says_only_whether(prose.partition(CODE)[0]) and bool(re.search(r"[/*.]", paths[0]))


def _introduces(block: Block) -> bool:
    """Whether `block` only says what kind of paths follow, as "Do not touch:" does."""
    if (
        block.kind in ("fence", "code")
        or "`" in block.text
        or not says_only_whether(re.sub("following", "", block.text))
    ):
        return False
    return block.text.rstrip("*_ ").endswith(":") or bool(block.children) or not block.text


def _lines(block: Block) -> list[tuple[int, str]]:
    lines = block.text.split("\n")
    if block.kind in ("fence", "code"):
        first = block.start + (block.kind == "fence")
        return [(first + n, text) for n, text in enumerate(lines) if text.strip()[:1] not in ("", "#")]
    if block.text.startswith("|"):
        cells = [cell.strip() for cell in block.text.strip("|").split("|")]
        cells.sort(key=lambda cell: not _paths_in(cell)[0].startswith(CODE))
        refusals = [cell for cell in cells[1:] if forbids(cell) and says_only_whether(cell)]
        return [(block.start, " | ".join([cells[0], *(refusals or cells[1:])]))]
    if all(_paths_in(text)[0].startswith(CODE) or forbids_a_path(text) for text in lines[1:]):
        wrapped = any(forbids(text) and not text.endswith(("`", "/", ".")) for text in lines[:-1])
        if not wrapped:
            return list(enumerate(lines, block.start))
    return [(block.start, block.text)]


def _paths_in(text: str) -> tuple[str, list[str]]:
    """`text` with CODE for each path, whether it is in backticks, in quotes or bare."""
    prose, spans = read_line(text)
    prose = re.sub(r"\[([^\[\]]{1,200})\]\([^()\0]{1,200}\)(?!/)", r"\1", unemphasised(prose))
    paths, queue = [], iter(spans)

    def replace(found: re.Match[str]) -> str:
        if found[0] == CODE:
            paths.append(next(queue))
            return CODE
        path = found[1] or found[0].rstrip(".")
        path = path[:-1] if path.endswith(")") and "(" not in path else path
        if not _is_bare_path(path):
            return found[0]
        paths.append(re.sub(r"\\(?=[_\[\]])", "", path))
        return CODE + ("" if found[1] else found[0][len(path) :])

    quotes = r"(?<!\w)[\"'“‘]([^\"'“”‘\0]{1,200})[\"'”]"
    return re.sub(rf"{CODE}|{quotes}|{_BARE_PATH.pattern}", replace, prose), paths


def _is_bare_path(text: str) -> bool:
    if re.fullmatch(r"[A-Z]+(?:/[A-Z]+)+|and/or|e\.g|i\.e|[\d.]+|[*/]+|[A-Z]\w+\.js|\*+\w+\**", text):
        return False
    return bool(re.search(r"[/\\]|\.[A-Za-z*]\w{0,11}$|^(?:Make|Docker|Just)file$", text))


def _is_path(text: str, *, never: bool, alone: bool) -> bool:
    """Whether backticks hold a path, and not a symbol, a flag or a command."""
    text = text.strip()
    if not text or len(text) > 1000 or re.search(r"^-|://|::|\w\(.*\)$|^[A-Z]{3,6} /| --?\w", text):
        return False
    if re.search(r"[/\\*.]", text) or re.fullmatch(r"[A-Z][a-z]+file|[A-Z]+|[a-z][a-z0-9-]*", text):
        return True
    return " " not in text and (never or (alone and not _CAMEL_CASE.fullmatch(text)))


def says_only_whether(prose: str) -> bool:
    """Whether `prose` says no more than that paths may, or may not, change."""
    return set(words(_NEGATION.sub(" ", prose.replace("’", "'").replace("_", " "))).split()) <= _FILLER
