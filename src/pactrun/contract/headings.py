"""What a heading says about its section: its topic, or that it names a step."""

import re
from typing import Literal, NamedTuple

from pactrun.contract.inline import words

Topic = Literal[
    "scope", "never", "unsure", "steps", "plan", "wishes", "criteria", "testing", "manual", "log", "context"
]
"""A `plan` holds the steps where no section is `steps`, and `wishes` where there is no plan either.
`testing` is context that may name checks. `manual` criteria and a `log` are never run.
`unsure` is an unknown heading under the scope."""

Names = tuple[tuple[Topic, str], ...]
"""Topics, each with a pattern for the `words` of its headings. The first that matches counts."""

NEVER_WORK = ("criteria", "manual", "log", "scope", "never", "unsure")

MORE_FILES = r"new files|files to (create|add|delete|remove)"

_NAMES: dict[Topic, str] = {
    "never": "never, exclusions, forbidden, forbidden files, forbidden paths, excluded, excluded files,"
    " excluded paths, protected, protected files, protected paths, read only, read only files,"
    " read only paths",
    "scope": "scope, affected files, affected paths, allowed files, allowed paths, files affected,"
    " files in scope",
    "steps": "step, steps, tasks, implementation, implementation plan, implementation step,"
    " implementation steps, implementation tasks, concrete step, concrete steps, concrete tasks, task list,"
    " todo, todos, to do, to dos, tasks subtasks, tasks and subtasks",
    "plan": "plan, plan of work",
    "wishes": "deliverables, requirements, functional requirements, user stories",
    "criteria": "done when, definition of done, criteria, acceptance criteria, success criteria,"
    " exit criteria, completion criteria, done criteria, acceptance, acceptance tests,"
    " validation acceptance, validation and acceptance",
    "log": "progress, progress log, log, decision log, decisionlog, change log, changelog, work log, worklog,"
    " open questions, post completion, example output, expected output, sample output,"
    " files you may inspect, files you may read, surprises discoveries, surprises and discoveries,"
    " outcomes retrospective, outcomes and retrospective, idempotence recovery, idempotence and recovery,"
    " clean up, cleanup, teardown, future work, implementation notes",
    "context": "context, background, overview, introduction, introduction overview, summary, description,"
    " goal, goals, purpose, motivation, problem, problem statement, note, notes, references",
}
_TOPIC_BY_NAME = {name: topic for topic, names in _NAMES.items() for name in names.split(", ")}

# Names with too many forms to list: the topic, words of which every form holds one, and the pattern.
_FAMILIES: tuple[tuple[Topic, set[str], str], ...] = (
    (
        "never",
        {"scope", "non", "nongoal", "nongoals", "limits"},
        r"(explicitly |files |paths )?(out of scope|not in scope|non ?goals?|off limits)( for .*)?",
    ),
    (
        "never",
        {"not", "dont", "never"},
        r"((files|paths|what) (\w+ ){0,3})?(not|dont|never)( to| be)? (touch|modif|chang|edit)\w*( \w+){0,2}",
    ),
    (
        "scope",
        {"scope"},
        r"(in |file |write )?scope( boundaries| of work| and (boundaries|constraints|non goals))?",
    ),
    (
        "scope",
        {"files"},
        r"files (you may|you can|to) (modify|change|edit|touch|create)( (or |and )?(modify|create))?",
    ),
    (
        "criteria",
        {"checks", "validation", "verification"},
        r"(automated )?(checks|validation|verification)( commands| steps)?",
    ),
    (
        "manual",
        {"manual", "human"},
        r"(manual|human) (verification|validation|checks?|testing|tests?|qa)( steps)?",
    ),
    ("log", {"roll", "rollback"}, r"roll ?back( \w+)?"),
)

ASIDES: Names = (
    (
        "log",
        r"(\w+ ){0,3}(risks|pitfalls|gotchas|alternatives|trade ?offs|questions|decisions|assumptions"
        r"|anti patterns|lessons|learnings|limitations|concerns)( .*)?"
        r"|risk( (assessment|analysis|mitigations?|register|areas|management).*)?"
        r"|(future|deferred|rejected|appendix|troubleshooting|post (implementation|merge|deploy\w*))( .*)?"
        r"|follow ups?( work| items)?|later|nice to haves?|(\w+ )?to avoid|(what .* )?not (doing|included).*"
        r"|(steps |how )?to reproduce|repro(duction)?( steps)?|(revision|change) history"
        r"|options( considered)?|wont (do|fix)|cancell?ed|icebox|someday( maybe)?",
    ),
    (
        "context",
        r"(\w+ ){0,2}(overview|summary|context|analysis|findings|rationale|considerations|principles|notes"
        r"|constraints|architecture|timeline|estimates?|metrics|references?|examples?|flow|edge cases)"
        r"|(current|existing|desired|expected|actual|root|why|how it|background|problems?|context)( .*)?"
        r"|(\w+ )?dependencies( .*)?|objectives?|vision|prerequisites|usage|research|benefits|impact|status"
        r"|(rollout|deployment|release)( plan| strategy)?|resources|(technical |high level )?design",
    ),
)
"""Headings over what is no work, whoever wrote the file."""

_PROOF = r"(verification|validation|acceptance|verify|validate)"
USUAL: Names = (
    ("manual", r"(manual\w*|human)( \w+){0,2} (verif|valid|check|test|qa|smoke|accept|review).*|manual"),
    (
        "criteria",
        r"((final|automated|automatic|overall|global|required|build|local|end to end|e2e|how to|phase \w+"
        rf"|post \w+|(tests?|testing|build)( and)?) )?{_PROOF}( (and )?(plan|checklist"
        r"|strategy|criteria|gates?"
        r"|loops?|commands?|steps?|checks?|scenarios|approach|tests?|testing|acceptance|verification))*"
        r"( (for|by|per|after|before) .*)?"
        r"|(\w+ ){0,2}(success|acceptance|exit|completion) criteria( .*)?|(\w+ )?definition of done( .*)?|dod"
        r"|(quality|final|required) (gates?|checks)|(test|check) commands?|independent test( criteria)?",
    ),
    (
        "testing",
        r"((automated|unit|integration|running|how to) )?(tests?|testing)( (plan|strategy|checklist|approach"
        r"|requirements|instructions|notes|steps|list))?",
    ),
    (
        "steps",
        r"(detailed |proposed |step by step )?(implementation|execution|work|task|action|migration|fix)"
        r" (plan|steps|tasks|phases|breakdown|checklist|items|units)|(step by step|detailed|remaining|open)"
        r" (tasks|steps|work|implementation|plan)|step by step|subtasks|phases( and)? tasks|work by \w+"
        r"|in progress",
    ),
    (
        "plan",
        r"((proposed|required|planned|code|file|detailed|recommended|the) )?(changes?"
        r"|solution|approach|fix(es)?"
        r"|plan|implementation)( required| needed| by file| to make)?|next steps|what to (do|build|change)"
        r"|(implementation|execution|build) (order|sequence|details|approach|strategy)"
        r"|roadmap|checklist|phases|milestones",
    ),
    *ASIDES,
)
"""What people and their agents usually write, beyond the names that Pact's own form has."""

_STEP_WORDS = frozenset(("task", "step", "phase", "priority", "milestone", "story", "us"))
_SERIES_WORDS = frozenset(
    "action batch bug change checkpoint chunk commit day deliverable epic feature fix group increment "  # noqa: SIM905
    "issue item iteration m p package part pass patch pr round session slice sprint stage t ticket todo "
    "track u unit wave week wi workstream wp ws".split()
)
_STEP_NAME = (
    r"[\W_]{0,12}?(?:\[[ xX]\][\W_]{1,5})?(?i:user |work )?(?P<word>[^\W\d_]{1,12}?)"
    r"(?:[ #_-]{0,2}(?P<number>(?<![^\W\d_])[A-Z]-?\d{1,4}|\d{1,4}(?:\.\d{1,3})*[A-Za-z]?)"
    r"| (?P<letter>[A-Z]|[IVX]{2,4}|(?i:one|two|three|four|five|six)))(?![^\W_])"
    r"(?P<set_off>[*_\]]{0,3} ?(?:$|[^\w\s'’,&]))?"
)
# "2.", "2)", "2:", "2.1" or "B.", after any emoji, emphasis or checkbox.
_NUMBER = (
    r"[\W_]{0,9}?(?:\[[ xX]\] )?"
    r"(?:\d{1,4}(?:(?:\.\d{1,3})+\.?|[a-z]?\\?[.):]| [—–-](?= ))|[A-H]\d?[.)])[*_]{0,2}(?:\s|$)"
)


class StepName(NamedTuple):
    """The "Phase 2" of a heading."""

    word: str
    number: str
    set_off: bool
    """True of "Phase 2: Show", and not of "Phase 2 pitfalls", which may only be about the step."""

    @property
    def is_certain(self) -> bool:
        """One "Task 1" is a step. "Session 1" is one only in a series."""
        return self.word in _STEP_WORDS

    @property
    def key(self) -> tuple[str, str]:
        """What "M1" and "Milestone 01" have in common."""
        return self.word[0], self.number.lower().lstrip("0")

    def is_called(self, word: str) -> bool:
        """Whether `word` can stand for its own. "M1" is a milestone, but "P1" is often a priority."""
        return word == self.word or (word != "p" and 1 in (len(word), len(self.word)))


def step_name(text: str) -> StepName | None:
    if last := re.match(r"(?i)\W{0,9}final (phase|task|step)\b", text):
        return StepName(last[1].lower(), "final", set_off=True)
    found = re.match(_STEP_NAME, text[:80])
    word = found["word"].lower() if found else ""
    if not found or (word not in _STEP_WORDS and word not in _SERIES_WORDS):
        return None
    set_off = found["set_off"] is not None
    return StepName(word, found["number"] or found["letter"], set_off) if found["number"] or set_off else None


def is_named_step(heading: str) -> bool:
    name = step_name(heading)
    return name is not None and name.is_certain


def is_numbered(heading: str) -> bool:
    return without_number(heading) != heading


def without_number(heading: str) -> str:
    number = re.match(_NUMBER, heading)
    return heading[number.end() :] if number else heading


def topic_of(heading: str, own: Names = (), more: Names = ()) -> Topic | None:
    """A dialect's `own` names come before Pact's, and `more` after them."""
    text = without_number(heading)
    if len(text) > 100 or ((name := step_name(text)) and (name.is_certain or name.set_off)):
        return None
    if "(" not in text and "{" not in text:
        return _topic_named(words(text), own, more)
    # An aside in brackets, or an {#anchor}, is no part of the name, though an aside can change the topic.
    topic = _topic_named(words(re.sub(r"\([^()]*\)|\{#[^{}]*\}", "", text)), own, more)
    aside = words(" ".join(re.findall(r"\(([^()]*)\)", text)))
    if topic in ("criteria", "testing") and aside in ("manual", "human"):
        return "manual"
    return "never" if topic in ("scope", None) and _topic_named(aside, (), ()) == "never" else topic


def _topic_named(name: str, own: Names, more: Names) -> Topic | None:
    if topic := _matching(name, own) or _TOPIC_BY_NAME.get(name):
        return topic
    for topic, cues, pattern in _FAMILIES:
        if cues.intersection(name.split()) and re.fullmatch(pattern, name):
            return topic
    # "Add usage examples" is work, though it ends as a heading of context does.
    return None if is_an_order(name) else _matching(name, more)


def _matching(name: str, names: Names) -> Topic | None:
    return next((topic for topic, pattern in names if re.fullmatch(pattern, name)), None)


_VERBS = frozenset(
    "add adjust bump configure convert create define delete document drop enable expose extend extract "  # noqa: SIM905
    "generate handle implement install integrate introduce make modify move refactor register remove rename "
    "replace rewrite set show split store switch update upgrade use wire write".split()
)


def is_an_order(text: str) -> bool:
    """Whether `text` opens as a piece of work does."""
    return not text.startswith("`") and words(text[:60]).partition(" ")[0] in _VERBS
