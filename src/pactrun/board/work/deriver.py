"""From two commits to a footprint: which names a change edits, and which it newly uses."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache, partial
from itertools import chain
from pathlib import Path

import msgspec
from msgspec.structs import replace

from pactrun.board.code.claims import claims_in
from pactrun.board.code.languages import outline_of, reader_for
from pactrun.board.code.outline import Definition, Module, Outline, Reference
from pactrun.board.code.resolve import Symbol, Target, Trail
from pactrun.board.footprint import Claim, Edit, Footprint, Manner, Use
from pactrun.board.work.notes import Notes
from pactrun.board.work.repository import Repository
from pactrun.board.work.tree import Restored, Tree
from pactrun.git.command import names
from pactrun.settings.files import write_whole
from pactrun.stage.secrets import SecretRules

_MOST_PARSED = 500
_MOST_CACHED = 2000
_FEWEST_KEPT = 5

Pair = tuple[str | None, str | None]
"""A changed file's path before and after."""


class Deriver:
    """Each version of a file is read and parsed once, and only if a change leads to it."""

    def __init__(
        self, repository: Repository, notes: Notes | None = None, rules: SecretRules | None = None
    ) -> None:
        """With `notes`, a large footprint is kept for later processes. A hidden file is known by its path."""
        self.repository, self._notes = repository, notes
        self._rules = rules or SecretRules(str(repository.folder))
        self._sources: dict[str, bytes] = {}
        self.tree = lru_cache(maxsize=24)(lambda revision: Tree(self, self._blobs(revision)))
        self.footprint = lru_cache(maxsize=64)(self._kept_footprint)
        self.outline = lru_cache(maxsize=_MOST_CACHED)(lambda path, blob: outline_of(path, self.source(blob)))
        self._claims = lru_cache(maxsize=_MOST_CACHED)(
            lambda path, blob: claims_in(path, partial(self.source, blob))
        )

    def source(self, blob: str) -> bytes:
        self.load([blob])
        return self._sources[blob]

    def load(self, blobs: Iterable[str]) -> None:
        if missing := set(blobs) - self._sources.keys():
            self._sources.update(self.repository.contents(missing))

    def _kept_footprint(self, base: str, revision: str, near: Footprint | None = None) -> Footprint:
        """With `near`, only the files that could matter to that other work are read for their names."""
        if not self._notes or len(self.repository.changed(base, revision)) < _FEWEST_KEPT:
            return self._footprint(base, revision, near)
        file = self._notes.result("footprint", base, revision, near, self._rules.key)
        with suppress(FileNotFoundError, msgspec.DecodeError):
            return msgspec.json.decode(file.read_bytes(), type=Footprint)
        footprint = self._footprint(base, revision, near)
        with suppress(UnicodeEncodeError):  # A path need not be Unicode.
            write_whole(file, msgspec.json.encode(footprint))
        return footprint

    def _footprint(self, base: str, revision: str, near: Footprint | None) -> Footprint:
        if base == revision:
            return Footprint()
        if len(self._sources) > _MOST_CACHED:
            self._sources.clear()
        before, after = self.tree(base), self.tree(revision)
        pairs = list(self._changed(base, revision))
        read = pairs if near is None else self._near(after, pairs, near)
        code = [(old, new) for old, new in read if reader_for(new or old or "")][:_MOST_PARSED]
        sides = [(tree, path) for old, new in code for tree, path in ((before, old), (after, new))]
        self.load(tree.blobs[path] for tree, path in sides if path in tree.blobs)
        edits: list[Edit] = []
        for old, new in pairs:
            if old and old != new:
                is_reached = _successor(before, after, old)
                edits.append(Edit(old, "edited") if is_reached else Edit(old, "removed", moved=bool(new)))
            if new:
                edits.append(
                    Edit(new, "edited" if old == new else "added", hash=after.blobs.get(new, "")[:12])
                )
        uses: dict[tuple[object, ...], Use] = {}
        restored = Restored(self, before, after)
        newcomers = _members_of_new_classes(before, after, [new for _, new in code if new])
        for old, new in code:
            with suppress(RecursionError):  # What is nested or inherited too deeply is known by its path.
                edits += _lost_or_changed(before, after, old, new, newcomers) if old else ()
                edits += _added(before, after, old, new) if new else ()
                for use in _new_uses(before, after, restored, old, new) if new else ():
                    first = uses.get(key := (use.path, use.symbol, use.site, use.call))
                    uses[key] = replace(first, times=first.times + 1) if first else use
        claims = tuple(self._new_claims(before, after, read[:_MOST_PARSED]))
        return Footprint(
            tuple(_with_new_names(before, after, edits, pairs)), tuple(uses.values()), claims=claims
        )

    def new_uses(self, base: str, revision: str, path: str) -> list[Use]:
        before, after = self.tree(base), self.tree(revision)
        return list(_new_uses(before, after, Restored(self, before, after), path, path))

    def _near(self, after: Tree, pairs: list[Pair], other: Footprint) -> list[Pair]:
        paths = {each.path for each in other.edits} | {each.path for each in other.uses}
        folders = {posixpath.dirname(each.path) for each in other.claims}
        words = {
            (each.symbol or posixpath.splitext(posixpath.basename(each.path))[0]).rpartition(".")[2]
            for each in other.edits
            if each.change in ("removed", "hidden") or each.slots or each.after or each.becomes
        }
        wanted = [word.encode(errors="replace") for word in words]
        sources = {new for _, new in pairs if wanted and new in after.blobs and reader_for(new)}
        self.load(after.blobs[path] for path in sources)
        paths |= {path for path in sources if any(word in after.source(path) for word in wanted)}
        return [
            pair
            for pair in pairs
            if not paths.isdisjoint(pair) or posixpath.dirname(pair[1] or "") in folders
        ]

    def _new_claims(self, before: Tree, after: Tree, pairs: list[Pair]) -> Iterator[Claim]:
        for old, new in pairs:
            if new in after.blobs and (claims := self._claims(new, after.blobs[new])):
                known = self._claims(old, before.blobs[old]) if old in before.blobs else []
                slots = {each.slot for each in known}
                yield from dict.fromkeys(each for each in claims if each.slot not in slots)

    def _blobs(self, revision: str) -> dict[str, str]:
        listed = names(self.repository.run("ls-tree", "-rz", revision))
        entries = (each.partition("\t") for each in listed)
        blobs = {path: about.rpartition(" ")[2] for about, _, path in entries if about.startswith("100")}
        top, hides = Path(self._rules.top), self._rules.hides_committed
        return {
            path: blob for path, blob in blobs.items() if not hides(top, path, partial(self.source, blob))
        }

    def _changed(self, base: str, revision: str) -> Iterator[Pair]:
        options = ("-r", "-z", "-M", "--name-status", "--ignore-submodules=none")
        entries = iter(names(self.repository.run("diff-tree", *options, base, revision)))
        for status in entries:
            path = next(entries)
            if status == "A":
                yield None, path
            elif status == "D":
                yield path, None
            else:
                yield path, next(entries) if status.startswith("R") else path


def _successor(before: Tree, after: Tree, path: str) -> str | None:
    """The new file that imports of `path` reach once it has gone, as when a module becomes a package."""
    reader = reader_for(path)
    namesakes = reader.namesakes(path) if reader and path not in after else ()
    return next((each for each in namesakes if each in after and each not in before), None)


def _with_new_names(before: Tree, after: Tree, edits: list[Edit], pairs: list[Pair]) -> Iterator[Edit]:
    """`edits`, where each removal says what the thing became, if only one addition can be it."""

    def definition(tree: Tree, edit: Edit) -> Definition:
        return (tree.outline(edit.path) or Outline()).definitions.get(edit.symbol or "", Definition())

    def place(edit: Edit) -> tuple[str, str]:
        return edit.path, (edit.symbol or "").rpartition(".")[0]

    lost = [each for each in edits if each.change == "removed" and each.symbol]
    added = [
        (each, definition(after, each)) for each in edits if lost and each.change == "added" and each.symbol
    ]
    added = [(each, now) for each, now in added if not now.alias]
    losses, moves = Counter(map(place, lost)), {old: new for old, new in pairs if new and old != new}
    for edit in edits:
        if edit.change != "removed":
            yield edit
        elif edit.moved or not edit.symbol:
            home = moves.get(edit.path)
            yield replace(edit, became=home and "::".join(filter(None, (home, edit.symbol))))
        else:
            was = definition(before, edit)
            beside = [(each, now) for each, now in added if place(each) == place(edit)]
            likenesses = (
                [each for each, now in beside if now.shape and now.shape == was.shape],
                [each for each, _ in added if each.symbol == edit.symbol],
                [each for each, now in added if now.shape and now.shape == was.shape and now.signatures],
                [
                    each
                    for each, now in beside
                    if now.signatures == was.signatures and losses[place(edit)] == 1
                ],
            )
            heir = next((each[0] for each in likenesses if len(each) == 1 and not was.alias), None)
            became = heir and (heir.symbol if heir.path == edit.path else f"{heir.path}::{heir.symbol}")
            yield replace(edit, became=became)


def _members_of_new_classes(before: Tree, after: Tree, paths: Iterable[str]) -> dict[str, list[Symbol]]:
    """By the member's own name. A class that is renamed or moved is among the new ones."""
    added: list[Symbol] = []
    for path in paths:
        with suppress(RecursionError):
            old, new = before.outline(path) or Outline(), after.outline(path) or Outline()
            fresh = (name for name in new.definitions if name not in old.definitions)
            added += (Symbol(path, name, new.definitions[name]) for name in fresh)
    owners, members = {each.name for each in added}, defaultdict(list)
    for each in added:
        owner, _, member = each.name.rpartition(".")
        if owner in owners:
            members[member].append(each)
    return members


def _lost_or_changed(
    before: Tree, after: Tree, path: str, new_path: str | None, newcomers: Mapping[str, list[Symbol]]
) -> Iterator[Edit]:
    home = path
    if successor := _successor(before, after, path):
        home = new_path = successor
    old, new = before.outline(path), after.outline(new_path) if new_path in after.blobs else Outline()
    if old is None or new is None or not (reader := reader_for(path)):
        return
    for name, was in _reachable(before, path, old, new).items():
        now = new.definitions.get(name) if new_path == home else None
        if now and (now.hash, now.public) == (was.hash, was.public) and was.bases is None:
            continue
        # What has moved to a base class, a sibling file or behind an import is still there for its users.
        reference, trail, earlier = Reference(None, tuple(name.split("."))), Trail(after), Trail(before)
        target = trail.follow(home, reference)
        if target is None:
            last = reference.parts[-1]
            supplied = last == reader.constructor or (last.startswith("__") and "." in name)
            maybe_there = last in new.unparsed or supplied or (trail.left_project and was.overrides)
            moved = new_path != home and name in new.definitions
            edit = Edit(path, "edited" if maybe_there and not moved else "removed", name, moved=moved)
            owner = Reference(None, reference.parts[:-1])
            if last in newcomers and owner.parts and Trail(after).follow(home, owner) is None:
                edit = _surviving(edit, Symbol(path, name, was), newcomers[last])
            yield edit
            continue
        former = earlier.follow(path, reference)
        signatures = earlier.signatures(former), trail.signatures(target)
        hidden = now is not None and was.public and not now.public and not new.unparsed
        edit = Edit(
            path,
            "hidden" if hidden else "edited",
            name,
            now.hash if now else "",
            becomes=_becomes(former, target),
        )
        if all(signatures) and signatures[0] != signatures[1]:
            yield replace(edit, before=signatures[0], after=signatures[1], slots=_slots(path, name, was, now))
        elif hidden or (edit.hash != was.hash and was.hash):
            yield edit


def _surviving(edit: Edit, lost: Symbol, namesakes: list[Symbol]) -> Edit:
    """Any of `namesakes` may be what `lost` has become, so a call breaks only if it fits none."""
    manners = {_becomes(lost, each) for each in namesakes}
    edit = replace(edit, survives=True, becomes=manners.pop() if len(manners) == 1 else None)
    before, known = lost.definition.signatures, [each.definition.signatures for each in namesakes]
    if before and all(known) and before not in known:
        return replace(edit, before=before, after=tuple(dict.fromkeys(chain(*known))))
    return edit


def _becomes(before: Target, after: Target) -> Manner | None:
    if not (isinstance(before, Symbol) and isinstance(after, Symbol) and before.definition.signatures):
        return None
    was, now = before.definition.manner, after.definition.manner
    return now if (was == "async") != (now == "async") else None


def _reachable(before: Tree, path: str, old: Outline, new: Outline) -> dict[str, Definition]:
    """The old definitions, and the names that came through a base class or a star import that has gone."""
    found = dict(old.definitions)
    for name, was in old.definitions.items():
        if was.bases and name in new.definitions and new.definitions[name].bases != was.bases:
            for member in Trail(before).inherited(Symbol(path, name, was)):
                found.setdefault(f"{name}.{member}", Definition())
    for star in set(old.stars) - set(new.stars):
        module = Trail(before).follow(path, star)
        for file in module.files if isinstance(module, Module) else ():
            for name in (before.outline(file) or Outline()).definitions:
                found.setdefault(name, Definition())
    return found


def _added(before: Tree, after: Tree, old_path: str | None, path: str) -> Iterator[Edit]:
    old = before.outline(old_path) or Outline()
    for name, now in (after.outline(path) or Outline()).definitions.items():
        if name not in old.definitions and name.rpartition(".")[2] not in old.unparsed:
            yield Edit(path, "added", name, now.hash, slots=_slots(path, name, Definition(), now))


def _slots(path: str, name: str, was: Definition, now: Definition | None) -> tuple[str, ...]:
    reader = reader_for(path)
    fresh = sorted(set(now.variants) - set(was.variants)) if now else []
    return tuple(f"{reader.namespace(path)} {name} {variant}" for variant in fresh if reader)


def _new_uses(before: Tree, after: Tree, restored: Tree, old_path: str | None, path: str) -> Iterator[Use]:
    known = Counter(mention for mention, _ in (before.outline(old_path) or Outline()).mentions)
    for mention, line in (after.outline(path) or Outline()).mentions:
        known[mention] -= 1
        if known[mention] >= 0:
            continue
        trail, call = Trail(after), mention.call
        target = trail.mention(path, mention)
        if not isinstance(target, Symbol):
            # The work may itself hold the removal of what it uses, as after taking over a peer's change.
            former = Trail(restored)
            lost = former.mention(path, mention)
            if former.hops.keys() > trail.hops.keys():
                trail, target = former, lost
        way = list(trail.hops)
        if call and isinstance(target, Symbol):
            if target.definition.takes_receiver and not (mention.on_instance or trail.through_instance):
                call = replace(call, positional=max(call.positional - 1, 0))
            trail.signatures(target)
        # What is called goes by its own name, by each import of it, and by its constructor's.
        called = set()
        if isinstance(target, Symbol):
            called = {*mention.reference.parts[-1:], target.name.rpartition(".")[2]}
        for file, symbol in trail.hops:
            # It names only a member. Where the class is named, that is a use of its own.
            if (mention.on_instance or mention.through_self) and "." not in (symbol or ""):
                continue
            is_called = (file, symbol) not in way or (symbol or "").rpartition(".")[2] in called
            yield Use(file, path, line, symbol, call if is_called else None)
