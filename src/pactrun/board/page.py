"""The board as a page, from a `View` alone, so that any server of the protocol can show it.

`page_body.html` is the same page without its frame, for a site that has its own.
"""

import math
from collections import defaultdict
from itertools import pairwise
from typing import NamedTuple

from pactrun.board import protocol as p
from pactrun.board.findings import RANK
from pactrun.core.text import one_line
from pactrun.pages.rendering import templates

ANYONE = "(anyone)"
"""Where a handoff goes that names nobody. No agent can have this name."""
_MARGIN = 56
_LINE_GAP = 8
_MOST_LABELLED = 24


class Node(NamedTuple):
    """`x` is in percent and `y` in pixels, so a narrow screen shrinks the lines and not the text."""

    name: str
    state: str | None
    """None for what is no agent, such as a branch."""
    x: float
    y: float
    label_above: bool

    @property
    def label(self) -> str:
        """Cut in the middle, since the names of a team's agents often begin alike."""
        name = one_line(self.name)
        return name if len(name) <= 14 else f"{name[:6]}…{name[-7:]}"


class Tie(NamedTuple):
    kind: str
    times: int
    start: Node
    end: Node
    shift: tuple[float, float]
    """Keeps it beside the other ties of the same two."""
    label_at: tuple[float, float] | None


class Picture(NamedTuple):
    height: int
    nodes: list[Node]
    ties: list[Tie]


def board_page(view: p.View, title: str, *, refresh: int | None = None) -> str:
    """One document that loads nothing. `view` is of a `Sync` with no agent and no cursor.

    With `refresh`, it reloads itself after that many seconds.
    """
    page = templates("pactrun.board").get_template("page.html")
    return page.render(view=view, picture=picture_of(view), title=title, refresh=refresh)


def picture_of(view: p.View) -> Picture:
    findings = sorted(view.findings, key=lambda each: RANK[each.kind])
    links: list[tuple[str, str, str]] = [
        (each.kind, *ends) for each in findings for ends in pairwise(sorted(each.parties))
    ]
    links += [("handoff", each.by, each.to or ANYONE) for each in view.handoffs]
    states: dict[str, str] = {agent.name: agent.state for agent in view.agents}
    names = sorted({*states, *(name for _, *ends in links for name in ends)})
    height = 2 * _MARGIN + (40 if len(names) <= 2 else 120 + 35 * min(len(names), 12))
    nodes = {name: _node(name, states.get(name), at, len(names), height) for at, name in enumerate(names)}

    by_pair: defaultdict[frozenset[str], dict[tuple[str, ...], int]] = defaultdict(dict)
    for link in dict.fromkeys(links):
        by_pair[frozenset(link[1:])][link] = links.count(link)
    labelled = sum(map(len, by_pair.values())) <= _MOST_LABELLED
    ties = [
        _tie(kind, count, nodes[start], nodes[end], at - (len(shared) - 1) / 2, len(shared), labelled)
        for shared in by_pair.values()
        for at, ((kind, start, end), count) in enumerate(shared.items())
    ]
    return Picture(height, list(nodes.values()), ties)


def _node(name: str, state: str | None, at: int, of: int, height: int) -> Node:
    """On an ellipse, in the order of their names, so that an agent keeps its place as the board changes."""
    angle = math.pi * (1 if of == 2 else -0.5) + 2 * math.pi * at / of
    reach = 0 if of == 1 else 1
    x, y = 50 + 38 * reach * math.cos(angle), height / 2 + (height / 2 - _MARGIN) * reach * math.sin(angle)
    return Node(name, state, round(x, 1), round(y, 1), y < height / 2 - 1)


def _tie(kind: str, count: int, start: Node, end: Node, lane: float, lanes: int, labelled: bool) -> Tie:
    one, other = sorted((start, end))
    # A percent of the width is taken as 6 pixels: between a phone's and a desktop's.
    angle = math.atan2(other.y - one.y, 6 * (other.x - one.x))
    shift = round(-math.sin(angle) * lane * _LINE_GAP, 1), round(math.cos(angle) * lane * _LINE_GAP, 1)
    # Off the middle, where the lines between opposite agents cross.
    along = 0.44 + lane * 0.6 / lanes
    label = round(one.x + (other.x - one.x) * along, 1), round(one.y + (other.y - one.y) * along, 1)
    return Tie(kind, count, start, end, shift, label if labelled else None)
