"""The walk over a syntax tree that all languages share. Each says what its own nodes mean."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from importlib import import_module
from typing import ClassVar, Protocol

from tree_sitter import Language, Node, Parser

from pactrun.board.code.outline import Definition, Mention, Module, Outline, Reference
from pactrun.board.footprint import Arguments, Signature
from pactrun.core.digest import digest

Local = tuple[Reference, bool] | None
"""What a local name stands for, and whether it is an instance of that. None if it is unknown."""


class Files(Protocol):
    def __contains__(self, path: str) -> bool: ...
    def named(self, name: str) -> list[str]: ...
    def inside(self, folder: str) -> list[str]: ...
    def source(self, path: str) -> bytes: ...


class Reader(ABC):
    grammar: ClassVar[tuple[str, str]]
    constructor: ClassVar[str] = ""
    implicit_self: ClassVar[bool] = False
    selves: ClassVar[set[str]] = set()
    names: ClassVar[set[str]] = {"identifier", "type_identifier"}
    functions: ClassVar[set[str]]
    members: ClassVar[Mapping[str, tuple[str, str]]]
    """For each kind of `a.b`, the fields that hold a and b."""
    calls: ClassVar[Mapping[str, str]]
    """For each kind of call, the field that holds what is called."""
    spreads: ClassVar[set[str]] = set()
    imports: ClassVar[set[str]]
    name_is_use: ClassVar[set[str]] = set()
    """Nodes whose `name` field refers to something, and does not define it."""

    def __init__(self, source: bytes) -> None:
        self.outline = Outline()
        self.owners: dict[int, str] = {}
        """The nodes inside which `self` is of a known class."""
        self._defined: dict[int, str] = {}
        package, function = self.grammar
        root = Parser(Language(getattr(import_module(package), function)())).parse(source).root_node
        if root.has_error:
            self.outline.unparsed = frozenset(re.findall(r"[\w$#]+", source.decode(errors="replace")))
        self.declare(root, "")
        self._collect(root)

    @abstractmethod
    def declare(self, node: Node, owner: str) -> None:
        """Define what the children of `node` declare, as members of `owner` if there is one."""

    @abstractmethod
    def bindings(self, node: Node) -> Iterable[tuple[str, Local]]:
        """The local names that this one node binds."""

    @staticmethod
    @abstractmethod
    def locate(module: str, origin: str, files: Files) -> Module | None:
        """Where `module`, as `origin` spells it, is in the project."""

    @staticmethod
    def unit(path: str, files: Files) -> Module:
        """The files whose top-level names `path` sees without an import."""
        return Module((path,))

    @staticmethod
    def submodule(folder: str, name: str, files: Files) -> Module | None:
        return None

    @staticmethod
    def file_for(folder: str, name: str, files: Files) -> str | None:
        """The file in a package that must define `name`, in a language with such a rule."""
        return None

    @staticmethod
    def namespace(path: str) -> str:
        """The same for all files that may not define one name twice."""
        return path

    @staticmethod
    def namesakes(path: str) -> list[str]:
        """The other files that an import of `path` would also reach."""
        return []

    def refer_outside(self, parts: tuple[str, ...]) -> Reference:
        """What a name that is not local refers to."""
        return Reference(None, parts)

    def define(self, owner: str, name: str, node: Node, new: Definition, variant: str | None = "") -> str:
        if re.search(r"""["'`\[]""", name):  # A quoted or computed key is source, and names are shared.
            name = f"#{digest(name.encode(errors='replace'))[:8]}"
        name = f"{owner}.{name}" if owner else name
        body = node.child_by_field_name("body") if new.bases is not None else None
        # A class's members are definitions of their own, so its hash covers only its heading.
        own = (node.text or b"")[: body.start_byte - node.start_byte if body else None]
        new.hash = digest(repr(new.alias).encode() if new.alias else b" ".join(own.split()))[:12]
        new.shape = digest(
            b" ".join(own.partition(name.rpartition(".")[2].encode(errors="replace"))[2].split())
        )[:12]
        new.variants = [] if variant is None or name.rpartition(".")[2] == "_" else [variant]
        new.overrides = re.search(rb"\bsuper\b|\b[Oo]verride\b", own) is not None
        if node.has_error:
            new.signatures, new.manner = (), None
        if (first := self.outline.definitions.setdefault(name, new)) is not new:
            first.hash = digest(f"{first.hash}{new.hash}".encode())[:12]
            first.signatures = first.signatures and new.signatures and first.signatures + new.signatures
            first.manner = first.manner if first.manner == new.manner else None
            first.variants += new.variants
            first.public |= new.public
        self._defined[node.id] = name
        if new.bases is not None:
            self.owners[node.id] = name
        return name

    def bind(
        self, name: str, node: Node, target: Reference, *, public: bool = True, once: bool = False
    ) -> None:
        """Define `name` by an import, which is also a use of what it imports.

        With `once`, any other definition of the name is a mistake.
        """
        self.define("", name, node, Definition(alias=target, public=public), "" if once else None)
        self.mention(target, node)

    def mention(self, target: Reference, node: Node) -> None:
        self.outline.mentions.append((Mention(target, None, False, "", ""), node.start_point.row + 1))

    def implements(self, base: Reference, name: str, node: Node, parameters: int) -> None:
        """A method that must override one of `base` needs of it what a call would."""
        mention = Mention(base.then(name), Arguments(parameters), True, "", "")
        self.outline.mentions.append((mention, node.start_point.row + 1))

    def chain(self, node: Node | None) -> tuple[str, ...] | None:
        """The parts of a plain dotted name."""
        parts: list[str] = []
        while node is not None and node.type in self.members:
            holder, name = self.members[node.type]
            parts.insert(0, field(node, name))
            node = node.child_by_field_name(holder)
        if node is not None and (head := self.head(node)):
            return (*head, *parts)
        return None

    def head(self, node: Node) -> tuple[str, ...] | None:
        return (text(node),) if node.type in self.names or node.type in ("this", "super", "self") else None

    def callee(self, node: Node) -> tuple[str, ...] | None:
        return self.chain(node.child_by_field_name(self.calls[node.type]))

    def is_awaited(self, call: Node) -> bool | None:
        """As `Arguments.awaited`, judged by the expression around `call` alone."""
        return None

    def is_store(self, parent: Node, role: str | None) -> bool:
        """Whether the name in this field of `parent` is being defined, and not used."""
        return role == "name" and parent.type not in self.name_is_use

    def type_of(self, node: Node | None) -> Reference | None:
        """The class that a type names, seen through pointers, references and type arguments."""
        while node is not None and node.type in _WRAPPERS and node.named_children:
            node = node.child_by_field_name("type") or node.named_children[0]
        if node is not None and node.type in ("union_type", "binary_operator"):
            some = [each for each in children(node) if text(each) not in ("None", "null", "undefined")]
            return self.type_of(some[0]) if len(some) == 1 else None
        return self.refer_outside(parts) if (parts := self.chain(node)) else None

    def types_of(self, nodes: Iterable[Node]) -> tuple[Reference, ...]:
        return tuple(filter(None, map(self.type_of, nodes)))

    def instance(self, node: Node | None) -> Local:
        return (found, True) if (found := self.type_of(node)) else None

    def _collect(self, root: Node) -> None:
        stack: list[tuple[Node, str, str, dict[str, Local] | None]] = [(root, "", "", None)]
        while stack:
            node, owner, within, local = stack.pop()
            if local is None and node.type in self.imports:
                continue
            if node.type in _CLASSES or node.id in self.owners:
                owner = self.owners.get(node.id, "")
            within = self._defined.get(node.id, within)
            if local is None and node.type in self.functions:
                local = self.locals_of(node)
            is_call = node.type in self.calls
            parts = self.callee(node) if is_call else self.chain(node)
            named = parts or self._on_result(node)
            if named and (found := self._refer(named, owner, local or {})):
                call = self.arguments(node) if is_call else None
                mention = Mention(
                    found[0], call, found[1] or not parts, owner, within, named[0] in self.selves
                )
                self.outline.mentions.append((mention, node.start_point.row + 1))
            if parts:
                children = node.children_by_field_name("arguments")
            elif node.type in self.members:
                children = node.children_by_field_name(self.members[node.type][0])
            elif node.type in self.imports:
                children = []
                for _, target in self.bindings(node):
                    if target:
                        self.mention(target[0], node)
            else:
                children = [
                    child
                    for at, child in enumerate(node.named_children)
                    if not self.is_store(node, node.field_name_for_named_child(at))
                ]
            stack += [(child, owner, within, local) for child in reversed(children)]

    def _on_result(self, node: Node) -> tuple[str, ...] | None:
        """`A().b`, called or not, as the dotted name A.b."""
        member = node.child_by_field_name(self.calls[node.type]) if node.type in self.calls else node
        if member is None or member.type not in self.members:
            return None
        holder, name = map(member.child_by_field_name, self.members[member.type])
        made = self.callee(holder) if holder and holder.type in self.calls else None
        return (*made, text(name)) if made else None

    def locals_of(self, function: Node) -> dict[str, Local]:
        """One scope for a function and all inside it. A name that is bound in two ways is unknown."""
        found: dict[str, Local] = {}
        for node in descendants(function):
            if node.id != function.id:
                for name, meaning in self.bindings(node):
                    found[name] = meaning if found.get(name, meaning) == meaning else None
        return found

    def _refer(self, parts: tuple[str, ...], owner: str, local: Mapping[str, Local]) -> Local:
        first, rest = parts[0], parts[1:]
        if first in self.selves and owner:
            return (Reference(None, (*owner.split("."), *rest)), first != "Self") if rest else None
        if first == "super" and (definition := self.outline.definitions.get(owner)) and definition.bases:
            return definition.bases[0].then(*rest), True
        if first not in local:
            return self.refer_outside(parts), False
        meaning = local[first]
        return (meaning[0].then(*rest), meaning[1]) if meaning and (rest or not meaning[1]) else None

    def arguments(self, call: Node) -> Arguments | None:
        listed = call.child_by_field_name("arguments")
        if listed is None or listed.has_error or listed.type not in ("arguments", "argument_list"):
            return None
        given = [each for each in listed.named_children if not each.is_extra]
        keywords = tuple(field(each, "name") for each in given if each.type == "keyword_argument")
        spread = sum(each.type in self.spreads for each in given)
        return Arguments(len(given) - len(keywords) - spread, keywords, bool(spread), self.is_awaited(call))


_WRAPPERS = {"type", "type_annotation", "generic_type", "pointer_type", "reference_type", "subscript"}
_CLASSES = {"class_definition", "class_declaration", "class", "object"}


def text(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def field(node: Node, name: str) -> str:
    return text(node.child_by_field_name(name))


def children(node: Node | None, *types: str) -> list[Node]:
    """The named children of these types, or of any. Comments are left out."""
    found = node.named_children if node else []
    return [each for each in found if (each.type in types if types else "comment" not in each.type)]


def descendants(node: Node, stop: Iterable[str] = ()) -> Iterator[Node]:
    stack = [node]
    while stack:
        yield (node := stack.pop())
        if node.type not in stop:
            stack += reversed(node.named_children)


def words(node: Node | None) -> list[str]:
    """The names that a pattern binds."""
    inside = descendants(node, _NOT_BINDING) if node else ()
    return [text(each) for each in inside if each.type in _BINDING]


_BINDING = {"identifier", "shorthand_property_identifier_pattern", "shorthand_field_identifier"}
_NOT_BINDING = {"attribute", "subscript", "scoped_identifier", "call_expression", "member_expression"}


def callable_with(signature: Signature, *, takes_receiver: bool = False, public: bool = True) -> Definition:
    return Definition(signatures=(signature,), takes_receiver=takes_receiver, public=public)
