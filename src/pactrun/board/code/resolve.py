"""Following a name through imports, re-exports and base classes to where it is defined."""

from collections.abc import Iterator
from typing import NamedTuple, Protocol

from pactrun.board.code.languages import reader_for
from pactrun.board.code.outline import Definition, Mention, Module, Outline, Reference
from pactrun.board.code.reader import Files
from pactrun.board.footprint import Signature

Hop = tuple[str, str | None]
"""A file, and a name in it, that a reference cannot do without."""


class Code(Files, Protocol):
    def outline(self, path: str) -> Outline | None: ...


class Symbol(NamedTuple):
    path: str
    name: str
    definition: Definition


class Beyond:
    """Something that exists, as far as anyone can tell, but cannot be looked into."""


Target = Module | Symbol | Beyond | None


class Trail:
    """One look-up. `hops` is everything that it went through."""

    def __init__(self, code: Code) -> None:
        self._code = code
        self.hops: dict[Hop, None] = {}
        self.left_project = False
        """A base class outside the project may hold what was not found."""
        self.through_instance = False
        """It went through a field or a result, so what it found is bound to an instance."""
        self._asked: set[tuple[object, str]] = set()

    def mention(self, path: str, mention: Mention) -> Target:
        reader, parts = reader_for(path), mention.reference.parts
        if reader and reader.implicit_self and mention.owner and mention.reference.module is None:
            owner = tuple(mention.owner.split("."))
            for depth in range(len(owner), 0, -1):
                if Trail(self._code).follow(path, Reference(None, (*owner[:depth], parts[0]))):
                    target = self.follow(path, Reference(None, (*owner[:depth], *parts)))
                    self.hops.pop((path, owner[0]), None)  # The source does not name its own class.
                    return target
        return self.follow(path, mention.reference)

    def follow(self, path: str, reference: Reference) -> Target:
        if not (reader := reader_for(path)):
            return Beyond()
        parts = reference.parts
        target: Target
        if reference.module is not None:
            target = reader.locate(reference.module, path, self._code) or Beyond()
            self._pass_through(target)
        elif len(parts) > 1 and (member := self._defined(path, ".".join(parts[:2]))):
            # A method can be defined far from its type, in Go and Rust.
            self.hops[path, parts[0]] = None
            target, parts = self._arrive(member), parts[2:]
        else:
            target = reader.unit(path, self._code)
        for part in parts:
            if isinstance(target, Symbol) and target.definition.gives:
                target = self._aside(target.path, target.definition.gives) or Beyond()
                self.through_instance = True
            if isinstance(target, Module):
                target = self._once(target, part, path)
            elif isinstance(target, Symbol):
                target = self._once(target, part, path) if target.definition.bases is not None else Beyond()
        return target

    def signatures(self, target: Target) -> tuple[Signature, ...]:
        """How `target` can be called. For a class, that is its constructor."""
        if not isinstance(target, Symbol):
            return ()
        reader = reader_for(target.path)
        if target.definition.bases is not None and reader and reader.constructor:
            made = self._once(target, reader.constructor, target.path)
            if isinstance(made, Symbol):
                return made.definition.signatures
        return target.definition.signatures

    def inherited(self, holder: Symbol) -> Iterator[str]:
        """The names of the members that a class gets from its bases."""
        for base in self._bases(holder):
            if (base.path, base.name) not in self._asked:
                self._asked.add((base.path, base.name))
                outline = self._code.outline(base.path) or Outline()
                names = (name.rpartition(".") for name in outline.definitions)
                yield from (member for owner, _, member in names if owner == base.name)
                yield from self.inherited(base)

    def _once(self, holder: Module | Symbol, name: str, origin: str) -> Target:
        """Look `name` up, unless this very look-up is under way: imports and bases can form circles."""
        key = (holder if isinstance(holder, Module) else holder[:2], name)
        if key in self._asked:
            return self._below(holder, name, origin) if isinstance(holder, Module) else None
        self._asked.add(key)
        found = (
            self._in_module(holder, name, origin)
            if isinstance(holder, Module)
            else self._in_class(holder, name)
        )
        if found:
            self._asked.discard(key)
        return found

    def _in_module(self, module: Module, name: str, origin: str) -> Target:
        for path in module.files:
            found = self._defined(path, name)
            # Where files share their names, each still has its own imports.
            if found and (len(module.files) == 1 or path == origin or not found.definition.alias):
                return self._arrive(found)
        for path in module.files[:1]:
            for star in (self._code.outline(path) or Outline()).stars:
                before = dict(self.hops)
                if isinstance(starred := self.follow(path, star.then(name)), Module | Symbol):
                    self.hops[path, name] = None
                    return starred
                self.hops = before
        return self._below(module, name, origin)

    def _below(self, module: Module, name: str, origin: str) -> Target:
        if module.folder is None or not (reader := reader_for(origin)):
            return None
        path = reader.file_for(module.folder, name, self._code)
        if path and (found := self._defined(path, name)):
            return self._arrive(found)
        below = reader.submodule(module.folder, name, self._code)
        self._pass_through(below)
        return below

    def _in_class(self, holder: Symbol, name: str) -> Target:
        reader = reader_for(holder.path)
        for path in reader.unit(holder.path, self._code).files if reader else ():
            if found := self._defined(path, f"{holder.name}.{name}"):
                return self._arrive(found)
        for base in self._bases(holder):
            if inherited := self._once(base, name, base.path):
                self.hops[holder.path, f"{holder.name}.{name}"] = None
                return inherited
        return None

    def _bases(self, holder: Symbol) -> Iterator[Symbol]:
        for reference in holder.definition.bases or ():
            if isinstance(base := self._aside(holder.path, reference), Symbol):
                yield base
            else:
                self.left_project = True

    def _aside(self, path: str, reference: Reference) -> Target:
        """Follow a reference that a definition makes, and that its user does not spell."""
        hops, self.hops = self.hops, {}
        found = self.follow(path, reference)
        self.hops = hops
        return found

    def _defined(self, path: str, name: str) -> Symbol | None:
        outline = self._code.outline(path)
        return (
            Symbol(path, name, outline.definitions[name]) if outline and name in outline.definitions else None
        )

    def _arrive(self, symbol: Symbol) -> Target:
        self.hops[symbol.path, symbol.name] = None
        alias = symbol.definition.alias
        return (self.follow(symbol.path, alias) or Beyond()) if alias else symbol

    def _pass_through(self, target: Target) -> None:
        if isinstance(target, Module) and len(target.files) == 1 and not target.files[0].endswith(".go"):
            self.hops[target.files[0], None] = None
