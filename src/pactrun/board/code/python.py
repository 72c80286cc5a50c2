"""Python."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator

from tree_sitter import Node

from pactrun.board.code.outline import Definition, Module, Reference
from pactrun.board.code.reader import Files, Local, Reader, children, descendants, field, text, words
from pactrun.board.footprint import Manner, Parameter, Signature
from pactrun.core.change import parents

_BLOCKS = {"block", "if_statement", "elif_clause", "else_clause", "try_statement", "except_clause"}
_BLOCKS |= {"finally_clause", "with_statement", "expression_statement", "ERROR"}
# Any other decorator may change how a function is called.
_TRANSPARENT = {"staticmethod", "classmethod", "abstractmethod", "override", "overload", "final"}
_TRANSPARENT |= {"cache", "lru_cache", "contextmanager", "asynccontextmanager", "dataclass"}
_NOT_AWAITING = {"expression_statement", "attribute", "subscript", "binary_operator", "comparison_operator"}
_PLAIN_TYPE = re.compile(r"(None|bool|int|float|str|bytes|(list|dict|set|tuple)(\[.*\])?)( \| None)?")
_TYPING = {"typing", "typing_extensions", "collections.abc"}
_LITERALS = {"none", "true", "false", "integer", "float", "string", "list", "dictionary", "set", "tuple"}


class Python(Reader):
    grammar = ("tree_sitter_python", "language")
    constructor = "__init__"
    selves = {"self", "cls"}
    functions = {"function_definition", "lambda", "list_comprehension", "generator_expression"}
    functions |= {"dictionary_comprehension", "set_comprehension"}
    members = {"attribute": ("object", "attribute")}
    calls = {"call": "function"}
    spreads = {"list_splat", "dictionary_splat"}
    imports = {"import_statement", "import_from_statement"}

    def declare(self, node: Node, owner: str) -> None:
        for child in node.named_children:
            inner = child.child_by_field_name("definition") or child
            called = (text(each).partition("(")[0] for each in children(child, "decorator"))
            decorators = {each.removeprefix("@").rpartition(".")[2] for each in called}
            if inner.type == "function_definition":
                self._function(inner, owner, decorators)
            elif inner.type == "class_definition":
                self._class(inner, owner, decorators)
            elif child.type in ("assignment", "type_alias_statement"):
                for name in (bound := words(child.child_by_field_name("left"))):
                    gives = self._assigned(child) if len(bound) == 1 else None
                    self.define(owner, name, child, Definition(gives=gives))
            elif child.type in self.imports and not owner:
                if children(child, "wildcard_import"):
                    self.outline.stars.append(module := Reference(field(child, "module_name")))
                    self.mention(module, child)
                for name, target, whole in _imported(child):
                    if name in _fallbacks(node):  # Either import may fail.
                        self.define("", name, child, Definition(), None)
                        continue
                    first = self.outline.definitions.get(name)
                    self.bind(name, child, target, once=not (first and _is_same_import(first.alias, target)))
                    if whole != target:
                        self.mention(whole, child)
            elif child.type in _BLOCKS:
                self.declare(child, owner)

    def _function(self, node: Node, owner: str, decorators: set[str]) -> None:
        signature = _signature(node)
        if owner and "staticmethod" not in decorators and signature and not signature[0].rest:
            signature = signature[1:]
        definition = Definition(
            signatures=(signature,) if decorators <= _TRANSPARENT else (),
            manner=_manner(node) if decorators <= {"staticmethod", "classmethod"} else None,
            takes_receiver=bool(owner) and not decorators & {"staticmethod", "classmethod"},
        )
        self.define(owner, field(node, "name"), node, definition, None if "setter" in decorators else "")
        if decorators <= _TRANSPARENT - {"contextmanager"} | {"property", "cached_property"}:
            definition.gives = self.type_of(node.child_by_field_name("return_type"))
        for each in descendants(node, {"class_definition"}) if owner else ():
            left = each.child_by_field_name("left") if each.type == "assignment" else None
            for target in children(left) if left and left.type == "pattern_list" else [left]:
                parts = self.chain(target)
                if (
                    parts
                    and parts[:-1] == ("self",)
                    and (name := f"{owner}.{parts[1]}") not in self.outline.definitions
                ):
                    gives = self._assigned(each, node) if target == left else None
                    self.outline.definitions[name] = Definition("attribute", gives=gives)

    def _assigned(self, assignment: Node, function: Node | None = None) -> Reference | None:
        """The class of what is assigned: as written, as constructed, or as a local of `function` has it."""
        written, value = assignment.child_by_field_name("type"), assignment.child_by_field_name("right")
        if function and value and value.type == "identifier" and not written:
            local = self.locals_of(function).get(text(value))
            return local[0] if local and local[1] else None
        made = value.child_by_field_name("function") if value and value.type == "call" else None
        return self.type_of(written or made)

    def _class(self, node: Node, owner: str, decorators: set[str]) -> None:
        listed, body = node.child_by_field_name("superclasses"), node.child_by_field_name("body")
        plain = not children(listed) and decorators <= _TRANSPARENT
        definition = Definition(bases=self.types_of(children(listed)))
        if plain:
            definition.signatures = (_fields(node) if "dataclass" in decorators else (),)
        name = self.define(owner, field(node, "name"), node, definition)
        if body:
            self.declare(body, name)

    def head(self, node: Node) -> tuple[str, ...] | None:
        return ("super",) if node.type == "call" and node.text == b"super()" else super().head(node)

    def is_awaited(self, call: Node) -> bool | None:
        around = call.parent
        if around is None or field(around, "attribute") == "__await__":
            return None
        if _follows_await(call):
            return True
        return False if around.type in _NOT_AWAITING else None

    def is_store(self, parent: Node, role: str | None) -> bool:
        if role == "left" and parent.type == "assignment":
            return parent.named_children[0].type != "subscript"
        return super().is_store(parent, role)

    def bindings(self, node: Node) -> Iterator[tuple[str, Local]]:
        left = node.child_by_field_name("left")
        if node.type in ("parameters", "lambda_parameters"):
            for each in children(node):
                name = words(each.child_by_field_name("name") or next(iter(children(each)), each))
                yield from ((word, self.instance(each.child_by_field_name("type"))) for word in name)
        elif node.type == "assignment" and left and left.type == "identifier":
            yield text(left), (made, True) if (made := self._assigned(node)) else None
        elif node.type in ("assignment", "for_statement", "for_in_clause"):
            yield from ((word, None) for word in words(left))
        elif node.type in ("as_pattern_target", "case_pattern"):
            yield from ((word, None) for word in words(node))
        elif node.type in ("named_expression", "function_definition", "class_definition"):
            yield field(node, "name"), None
        elif node.type in self.imports:
            yield from ((name, (target, False)) for name, target, _ in _imported(node))

    @staticmethod
    def locate(module: str, origin: str, files: Files) -> Module | None:
        name = module.lstrip(".")
        relative = name.replace(".", "/")
        if dots := len(module) - len(name):
            return _module_at(posixpath.normpath(posixpath.join(origin, *[".."] * dots, relative)), files)
        top = name.partition(".")[0]
        index = f"/{top}/__init__.py"
        elsewhere = [path.removesuffix(index) for path in files.named("__init__.py") if path.endswith(index)]
        for root in (*parents(origin), "", "src", *elsewhere):
            is_root = not root or f"{root}/__init__.py" not in files
            if is_root and (found := _module_at(posixpath.join(root, relative), files)):
                return found
        return None

    @staticmethod
    def namesakes(path: str) -> list[str]:
        stem = path.removesuffix(".py").removesuffix("/__init__")
        return [f"{stem}/__init__.py", f"{stem}.py"]

    @staticmethod
    def submodule(folder: str, name: str, files: Files) -> Module | None:
        return _module_at(posixpath.normpath(f"{folder}/{name}"), files)


def _module_at(path: str, files: Files) -> Module | None:
    if (package := posixpath.normpath(f"{path}/__init__.py")) in files:
        return Module((package,), path)
    if f"{path}.py" in files:
        return Module((f"{path}.py",))
    return Module((), path) if path == "." or files.inside(path) else None


def _imported(node: Node) -> Iterator[tuple[str, Reference, Reference]]:
    """Each name that an import binds, what to, and what must exist. For `import a.b` those two differ."""
    module = field(node, "module_name")
    for each in node.children_by_field_name("name"):
        name, alias = field(each, "name") or text(each), field(each, "alias")
        if module:
            yield alias or name, Reference(module, (name,)), Reference(module, (name,))
        else:
            top = name.partition(".")[0]
            yield alias or top, Reference(name if alias else top), Reference(name)


def _fallbacks(block: Node) -> set[str]:
    """The names that the `try` statement around `block` imports in more than one way."""
    around = block.parent.parent if block.parent and block.parent.type == "except_clause" else block.parent
    if not around or around.type != "try_statement":
        return set()
    imports = (each for each in descendants(around) if each.type in Python.imports)
    names = Counter(name for each in imports for name, _, _ in _imported(each))
    return {name for name, times in names.items() if times > 1}


def _is_same_import(first: Reference | None, second: Reference) -> bool:
    """Also by a relative path, through a package that passes it on, or from another module of types."""
    if not (first and first.module and second.module) or first.parts != second.parts:
        return False
    one, other = ({*each.split(".")} - {""} for each in (first.module, second.module))
    return one <= other or other <= one or {first.module, second.module} <= _TYPING


def _signature(function: Node) -> Signature:
    found: list[Parameter] = []
    starred = False
    for each in children(function.child_by_field_name("parameters")):
        spelled = field(each, "name") or text(each).partition(":")[0].strip()
        if spelled == "/":
            found = [Parameter(one.name, "position", one.optional) for one in found]
        elif spelled.startswith("*"):
            starred = True
            if name := spelled.lstrip("*"):
                found.append(Parameter(name, "keyword" if spelled[1] == "*" else "position", rest=True))
        else:
            found.append(Parameter(spelled, "keyword" if starred else "either", "default" in each.type))
    return tuple(found)


def _follows_await(node: Node) -> bool:
    """The grammar reads `await f() ** 2` as `await (f() ** 2)`, and Python does not."""
    while node.parent and node.parent.type == "binary_operator" and node.parent.children[0] == node:
        node = node.parent
    return node.parent is not None and node.parent.type == "await"


def _manner(function: Node) -> Manner | None:
    if function.children[0].type == "async":
        body = descendants(function.children[-1], {"function_definition", "lambda"})
        return "sync" if any(each.type == "yield" for each in body) else "async"  # Nobody awaits a generator.
    if written := field(function, "return_type"):
        return "sync" if _PLAIN_TYPE.fullmatch(written) else None
    returns = (each for each in descendants(function) if each.type == "return_statement")
    return "sync" if all(value.type in _LITERALS for each in returns for value in children(each)) else None


def _fields(dataclass: Node) -> Signature:
    """The parameters of the constructor that `@dataclass` writes."""
    by_keyword = dataclass.parent and "kw_only=True" in text(dataclass.parent.named_children[0])
    statements = children(dataclass.child_by_field_name("body"), "expression_statement")
    return tuple(
        Parameter(field(each, "left"), "keyword" if by_keyword else "either", bool(field(each, "right")))
        for statement in statements
        for each in children(statement, "assignment")
        if (kind := field(each, "type")) and "ClassVar" not in kind and "KW_ONLY" not in kind
    )
