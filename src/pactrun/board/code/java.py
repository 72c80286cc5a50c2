"""Java."""

import posixpath
from collections.abc import Iterator

from tree_sitter import Node

from pactrun.board.code.outline import Definition, Module, Reference
from pactrun.board.code.reader import Files, Local, Reader, callable_with, children, field, text, words
from pactrun.board.footprint import Parameter, Signature

_TYPES = {"class_declaration", "interface_declaration", "enum_declaration", "record_declaration"}
_TYPES |= {"annotation_type_declaration"}


class Java(Reader):
    grammar = ("tree_sitter_java", "language")
    constructor = "new"
    implicit_self = True
    selves = {"this"}
    functions = {"method_declaration", "constructor_declaration", "lambda_expression", "static_initializer"}
    members = {"field_access": ("object", "field")}
    calls = {
        "method_invocation": "name",
        "object_creation_expression": "type",
        "explicit_constructor_invocation": "constructor",
    }
    imports = {"import_declaration", "package_declaration"}
    name_is_use = {"annotation", "marker_annotation"}

    def declare(self, node: Node, owner: str) -> None:
        for each in children(node):
            name, listed = field(each, "name"), each.child_by_field_name("parameters")
            public = not any(
                word.type == "private" for one in children(each, "modifiers") for word in one.children
            )
            if each.type in ("method_declaration", "constructor_declaration"):
                types = ",".join(field(one, "type") or text(one.named_child(0)) for one in children(listed))
                name = name if each.type == "method_declaration" else self.constructor
                self.define(owner, name, each, callable_with(_signature(listed), public=public), f"({types})")
                holder = self.outline.definitions.get(owner)
                if holder and any("@Override" in text(one) for one in children(each, "modifiers")):
                    for base in holder.bases or ():
                        self.implements(base, name, each, len(_signature(listed)))
            elif each.type in _TYPES:
                self._type(each, owner, public)
            elif each.type in ("field_declaration", "constant_declaration"):
                for one in each.children_by_field_name("declarator"):
                    self.define(
                        owner,
                        field(one, "name"),
                        each,
                        Definition(gives=self.type_of(each.child_by_field_name("type")), public=public),
                    )
            elif each.type == "enum_constant":
                self.define(owner, name, each, Definition())
            elif each.type == "import_declaration":
                self._import(each)
            elif each.type in ("enum_body_declarations", "ERROR"):
                self.declare(each, owner)

    def _type(self, node: Node, owner: str, public: bool) -> None:
        listed = node.child_by_field_name("parameters")
        clauses = children(node, "superclass", "super_interfaces", "extends_interfaces")
        named = [one for clause in clauses for each in children(clause) for one in _flat(each)]
        definition = Definition(bases=self.types_of(named), public=public)
        name = self.define(owner, field(node, "name"), node, definition)
        if listed:
            self.define(name, self.constructor, listed, callable_with(_signature(listed)))
        for each in children(listed):
            self.define(name, field(each, "name"), each, callable_with(()))
        if body := node.child_by_field_name("body"):
            self.declare(body, name)

    def _import(self, node: Node) -> None:
        parts = "".join(map(text, children(node, "scoped_identifier", "identifier"))).split(".")
        # By convention a package is in lower case, and the first other part names the file.
        at = next((at for at, part in enumerate(parts) if part[:1].isupper()), len(parts))
        target = Reference(".".join(parts[:at]), tuple(parts[at:]))
        if children(node, "asterisk"):
            self.outline.stars.append(target)
        else:
            self.bind(parts[-1], node, target, public=False)

    def head(self, node: Node) -> tuple[str, ...] | None:
        if node.type == "scoped_type_identifier" or (
            node.type == "method_reference" and node.child_count == 3
        ):
            return tuple(text(node).replace("::", ".").split("."))
        return super().head(node)

    def callee(self, node: Node) -> tuple[str, ...] | None:
        if node.type == "object_creation_expression":
            made = self.type_of(node.child_by_field_name("type"))
            return made.parts if made else None
        if node.type == "explicit_constructor_invocation":
            return (field(node, "constructor"), self.constructor)
        holder = node.child_by_field_name("object")
        if holder and holder.type == "object_creation_expression":
            start = self.callee(holder)
        else:
            start = self.chain(holder) if holder else ()
        return None if start is None else (*start, field(node, "name"))

    def bindings(self, node: Node) -> Iterator[tuple[str, Local]]:
        if node.type in ("formal_parameter", "enhanced_for_statement", "catch_formal_parameter", "resource"):
            yield field(node, "name"), self.instance(node.child_by_field_name("type"))
        elif node.type in ("local_variable_declaration", "spread_parameter"):
            for each in children(node, "variable_declarator"):
                typed = each.child_by_field_name("value") if field(node, "type") == "var" else node
                yield field(each, "name"), self.instance(typed and typed.child_by_field_name("type"))
        elif node.type == "lambda_expression":
            yield from ((word, None) for word in words(node.child_by_field_name("parameters")))

    @staticmethod
    def locate(module: str, origin: str, files: Files) -> Module | None:
        return Module((), module.replace(".", "/"))

    @staticmethod
    def unit(path: str, files: Files) -> Module:
        # Tests are in the package of what they test, under another root.
        return Module((path,), posixpath.dirname(path).rpartition("java/")[2])

    @staticmethod
    def file_for(folder: str, name: str, files: Files) -> str | None:
        wanted = posixpath.join("/", folder, f"{name}.java")
        found = [path for path in files.named(f"{name}.java") if f"/{path}".endswith(wanted)]
        return min(found, key=len, default=None)


def _flat(node: Node) -> list[Node]:
    return children(node) if node.type == "type_list" else [node]


def _signature(listed: Node | None) -> Signature:
    return tuple(
        Parameter(field(each, "name"), rest=each.type == "spread_parameter")
        for each in children(listed, "formal_parameter", "spread_parameter")
    )
