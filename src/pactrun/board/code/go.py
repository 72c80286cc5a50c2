"""Go, where the files of a folder share one set of names."""

import posixpath
import re
from collections.abc import Iterator

from msgspec.structs import replace
from tree_sitter import Node

from pactrun.board.code.outline import Definition, Module, Reference
from pactrun.board.code.reader import (
    Files,
    Local,
    Reader,
    children,
    descendants,
    field,
    text,
    words,
)
from pactrun.board.footprint import Arguments, Parameter, Signature
from pactrun.core.change import within

_SYSTEMS = (
    "aix|android|darwin|dragonfly|freebsd|illumos|ios|js|linux|netbsd|openbsd|plan9|solaris|wasip1|windows"
)
_PROCESSORS = "386|amd64|arm|arm64|loong64|mips|mips64|mips64le|mipsle|ppc64|ppc64le|riscv64|s390x|wasm"
_BUILT_FOR = re.compile(rf"(_({_SYSTEMS}))?(_({_PROCESSORS}))?(_test)?\.go$")


class Go(Reader):
    grammar = ("tree_sitter_go", "language")
    names = {"identifier", "type_identifier", "package_identifier"}
    functions = {"function_declaration", "method_declaration", "func_literal"}
    members = {"selector_expression": ("operand", "field"), "qualified_type": ("package", "name")}
    calls = {"call_expression": "function"}
    spreads = {"variadic_argument"}
    imports = {"import_declaration", "package_clause"}

    def declare(self, node: Node, owner: str) -> None:
        source = node.text or b""
        variant: str | None = "test" if re.search(rb"(?m)^package \w+_test\b", source) else ""
        if re.search(rb"(?m)^//go:build ", source):  # Such a file may define what another one does.
            variant = None
        for each in descendants(node, self.functions | {"type_spec", "type_alias", "var_spec", "const_spec"}):
            name = field(each, "name")
            if each.type == "import_spec":
                module = Reference(path := field(each, "path")[1:-1])
                if name == ".":
                    self.outline.stars.append(module)
                else:
                    self.bind(
                        name or re.sub(r"/v\d+$", "", path).rpartition("/")[2], each, module, public=False
                    )
            elif each.type == "function_declaration" and name != "init":
                self.define("", name, each, self._function(each), variant)
            elif each.type == "method_declaration":
                receivers = children(each.child_by_field_name("receiver"))
                for receiver in self.types_of(one.child_by_field_name("type") or one for one in receivers):
                    method = self._function(each)
                    method.takes_receiver = True
                    self.define(receiver.parts[-1], name, each, method, variant)
            elif each.type in ("type_spec", "type_alias"):
                self._type(each, variant)
            elif each.type in ("var_spec", "const_spec"):
                for one in filter(lambda one: one.is_named, each.children_by_field_name("name")):
                    self.define("", text(one), each, Definition(), variant)

    def _function(self, node: Node) -> Definition:
        result = node.child_by_field_name("result")
        for first in children(result, "parameter_declaration")[:1]:
            result = first.child_by_field_name("type")
        return Definition(signatures=(_signature(node),), gives=self.type_of(result))

    def _type(self, node: Node, variant: str | None) -> None:
        shape = node.child_by_field_name("type")
        fields = [each for listed in children(shape, "field_declaration_list") for each in children(listed)]
        embedded = [each.child_by_field_name("type") or each for each in fields if not field(each, "name")]
        embedded += [one for each in children(shape, "type_elem") for one in children(each)]
        underlying = self.type_of(shape)
        definition = Definition(bases=(underlying,) if underlying else self.types_of(embedded))
        name = self.define("", field(node, "name"), node, definition, variant)
        for each in fields:
            for one in each.children_by_field_name("name"):
                self.define(
                    name,
                    text(one),
                    each,
                    Definition(gives=self.type_of(each.child_by_field_name("type"))),
                    variant,
                )
        for each in children(shape, "method_elem"):
            self.define(name, field(each, "name"), each, self._function(each), variant)

    def is_store(self, parent: Node, role: str | None) -> bool:
        return role in ("name", "key")

    def arguments(self, call: Node) -> Arguments | None:
        """`f(g())` passes as many values as g returns."""
        shape, given = super().arguments(call), children(call.child_by_field_name("arguments"))
        return (
            replace(shape, spread=True) if shape and [each.type for each in given] == [call.type] else shape
        )

    def bindings(self, node: Node) -> Iterator[tuple[str, Local]]:
        if node.type in ("parameter_declaration", "variadic_parameter_declaration", "var_spec", "const_spec"):
            for name in node.children_by_field_name("name"):
                yield text(name), self.instance(node.child_by_field_name("type"))
        elif node.type in ("type_spec", "type_alias"):
            yield field(node, "name"), None
        elif node.type in ("short_var_declaration", "range_clause", "receive_statement"):
            names, values = (
                words(node.child_by_field_name("left")),
                children(node.child_by_field_name("right")),
            )
            made = (
                self._made(values[0]) if len(values) == 1 and node.type == "short_var_declaration" else None
            )
            yield from ((name, None if at else made) for at, name in enumerate(names))

    def _made(self, value: Node) -> Local:
        """What `&T{}` is an instance of. For `New()` it is New, which gives its first result."""
        value = value.child_by_field_name("operand") or value
        part = {"composite_literal": "type", "call_expression": "function"}.get(value.type)
        return self.instance(value.child_by_field_name(part)) if part else None

    @staticmethod
    def locate(module: str, origin: str, files: Files) -> Module | None:
        for manifest in files.named("go.mod"):
            declared = re.search(
                r"^module\s+(\S+)", files.source(manifest).decode(errors="replace"), re.MULTILINE
            )
            if declared and within(module, declared[1]):
                folder = posixpath.join(posixpath.dirname(manifest), module[len(declared[1]) + 1 :]).rstrip(
                    "/"
                )
                if package := _package(folder, files):
                    return Module(package)
        return None

    @staticmethod
    def unit(path: str, files: Files) -> Module:
        return Module(tuple(dict.fromkeys((path, *_package(posixpath.dirname(path), files)))))

    @staticmethod
    def namespace(path: str) -> str:
        ending = _BUILT_FOR.search(path)
        return f"{posixpath.dirname(path)}/{ending[0] if ending else ''}"


def _package(folder: str, files: Files) -> tuple[str, ...]:
    return tuple(path for path in files.inside(folder) if path.endswith(".go"))


def _signature(function: Node) -> Signature:
    return tuple(
        Parameter(name, rest=each.type == "variadic_parameter_declaration")
        for each in children(function.child_by_field_name("parameters"))
        for name in [text(one) for one in each.children_by_field_name("name")] or [""]
    )
