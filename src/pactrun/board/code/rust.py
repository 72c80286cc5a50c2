"""Rust."""

import posixpath
import re
from collections.abc import Iterator

from tree_sitter import Node

from pactrun.board.code.outline import Definition, Module, Reference
from pactrun.board.code.reader import Files, Local, Reader, callable_with, children, field, text, words
from pactrun.board.footprint import Parameter
from pactrun.core.change import parents

_ROOTS = ("lib.rs", "main.rs")
_TYPES = {"struct_item", "enum_item", "trait_item", "union_item"}
_VALUES = {"const_item", "static_item", "type_item", "field_declaration", "enum_variant", "associated_type"}


class Rust(Reader):
    grammar = ("tree_sitter_rust", "language")
    selves = {"self", "Self"}
    names = {"identifier", "type_identifier", "crate"}
    functions = {"function_item", "closure_expression"}
    members = {
        "field_expression": ("value", "field"),
        "scoped_identifier": ("path", "name"),
        "scoped_type_identifier": ("path", "name"),
    }
    calls = {"call_expression": "function"}
    imports = {"use_declaration", "attribute_item"}
    name_is_use = {"struct_expression"}

    def declare(self, node: Node, owner: str, trait: str = "") -> None:
        for each in children(node):
            name, body = field(each, "name"), each.child_by_field_name("body")
            public = bool(trait or children(each, "visibility_modifier"))
            variant = None if text(each.prev_named_sibling).startswith("#[cfg") else trait
            if each.type in ("function_item", "function_signature_item"):
                listed = each.child_by_field_name("parameters")
                signature = tuple(Parameter(field(one, "pattern")) for one in children(listed, "parameter"))
                bound = bool(children(listed, "self_parameter"))
                function = callable_with(signature, takes_receiver=bound, public=public)
                self.define(owner, name, each, function, variant)
            elif each.type in _TYPES:
                definition = Definition(bases=(), public=public)
                name = self.define(owner, name, each, definition, variant)
                if body:
                    self.declare(body, name, "" if each.type == "struct_item" else name)
            elif each.type in _VALUES:
                gives = self.type_of(each.child_by_field_name("type"))
                definition = Definition(gives=gives, public=public)
                self.define(owner, name, each, definition, "field" if owner else variant)
            elif each.type == "mod_item" and not body:
                self.bind(name, each, Reference(f"self::{name}"), public=public)
            elif each.type == "use_declaration":
                for bound_name, target in _used(each.child_by_field_name("argument"), ()):
                    if bound_name == "*":
                        self.outline.stars.append(target)
                    else:
                        self.bind(bound_name, each, target, public=public)
            elif each.type == "ERROR":
                self.declare(each, owner)
        for each in children(node, "impl_item"):
            holder, body = self.type_of(each.child_by_field_name("type")), each.child_by_field_name("body")
            if holder and body:
                self.owners[each.id] = name = holder.parts[-1]
                if (defined := self.outline.definitions.get(name)) and defined.bases is not None:
                    defined.bases += self.types_of(each.children_by_field_name("trait"))
                self.declare(body, name, field(each, "trait"))

    def refer_outside(self, parts: tuple[str, ...]) -> Reference:
        return _reference(parts)

    def bindings(self, node: Node) -> Iterator[tuple[str, Local]]:
        pattern, value = node.child_by_field_name("pattern"), node.child_by_field_name("value")
        if node.type in ("parameter", "let_declaration") and pattern and pattern.type == "identifier":
            known = self.instance(
                node.child_by_field_name("type") or (value and value.child_by_field_name("name"))
            )
            made = self.callee(value) if value and value.type in self.calls else None
            if not known and made and made[-1] in ("new", "default") and made[:-1]:
                known = _reference(made[:-1]), True
            yield text(pattern), known
        elif node.type == "closure_parameters" or pattern:
            yield from ((word, None) for word in words(pattern or node) if not word[0].isupper())
        elif node.type == "use_declaration":
            yield from (
                (name, (target, False)) for name, target in _used(node.child_by_field_name("argument"), ())
            )
        elif node.type == "function_item" or node.type in _TYPES:
            yield field(node, "name"), None

    @staticmethod
    def locate(module: str, origin: str, files: Files) -> Module | None:
        first, *rest = module.split("::")
        if first == "crate":
            roots = (posixpath.join(folder, name) for folder in (*parents(origin), "") for name in _ROOTS)
            return next((Module((root,)) for root in roots if root in files), None)
        is_index = posixpath.basename(origin) in ("mod.rs", *_ROOTS)
        folder = posixpath.dirname(origin) if is_index else origin.removesuffix(".rs")
        for step in (first, *rest):
            if step != "self":
                folder = posixpath.dirname(folder) if step == "super" else posixpath.join(folder, step)
        candidates = (f"{folder}.rs", *(posixpath.join(folder, name) for name in ("mod.rs", *_ROOTS)))
        return next((Module((path,)) for path in candidates if path in files), None)

    @staticmethod
    def unit(path: str, files: Files) -> Module:
        return Module((path,), "")

    @staticmethod
    def submodule(folder: str, name: str, files: Files) -> Module | None:
        """A name that a file does not define may be a library of this repository."""
        for manifest in files.named("Cargo.toml"):
            declared = re.search(rb'^name\s*=\s*"([\w-]+)"', files.source(manifest), re.MULTILINE)
            root = posixpath.join(posixpath.dirname(manifest), "src/lib.rs")
            if declared and declared[1].decode().replace("-", "_") == name and root in files:
                return Module((root,))
        return None

    @staticmethod
    def namesakes(path: str) -> list[str]:
        stem = path.removesuffix(".rs").removesuffix("/mod")
        return [f"{stem}/mod.rs", f"{stem}.rs"]


def _reference(parts: tuple[str, ...]) -> Reference:
    """`crate`, `self` and `super` name a module. Any other start is a name in the file."""
    lead = next((at for at, part in enumerate(parts) if part not in ("crate", "self", "super")), len(parts))
    return Reference("::".join(parts[:lead]) or None, parts[lead:])


def _used(node: Node | None, prefix: tuple[str, ...]) -> Iterator[tuple[str, Reference]]:
    if node is None:
        return
    spelled = field(node, "path") if node.type in ("scoped_use_list", "use_as_clause") else text(node)
    parts = (*prefix, *filter(None, (part.strip() for part in spelled.split("::"))))
    if node.type == "use_list":
        for each in children(node):
            yield from _used(each, prefix)
    elif node.type == "scoped_use_list":
        yield from _used(node.child_by_field_name("list"), parts)
    elif node.type == "use_wildcard":
        yield "*", _reference(parts[:-1])
    elif parts := parts[:-1] if parts[-1:] == ("self",) else parts:
        yield field(node, "alias") or parts[-1], _reference(parts)
