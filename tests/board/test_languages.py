"""Each case is a project, ada's edits to it, bob's, and the symbols that break. git merges every one."""

import pytest

from pactrun.board.work.deriver import Deriver
from pactrun.board.work.lines import Line
from pactrun.board.work.meetings import Meetings
from pactrun.board.work.merger import Merger
from pactrun.board.work.names import examine
from pactrun.board.work.repository import Repository
from support.desk import Desk

GAP = "\n" * 8
PY = {
    "src/shop/__init__.py": "from .cart import total\n",
    "src/shop/cart.py": f"import os\n{GAP}def total(items, tax):\n    return 1\n{GAP}def last():\n    pass\n",
    "src/shop/base.py": "class Root:\n    pass\n\nclass Base(Root):\n    def __init__(self, a):\n"
    "        self.size = a\n\n    def save(self, a):\n        pass\n",
    "src/shop/row.py": "from dataclasses import dataclass\n\n@dataclass\nclass Row:\n    a: int\n",
}
CART, BASE = "src/shop/cart.py", "src/shop/base.py"
CALL = {"use.py": "from shop.cart import total\ntotal([], 2)\n"}
HEIR = {
    "use.py": "from shop.base import Base\nclass Sub(Base):\n    def go(self):\n        self.save(self.size)\n"
}
FIELD = (
    "from shop.base import Base\nclass U:\n    def __init__(self, base: Base | None):\n"
    "        self.base = base\n    def go(self):\n        self.base.save(1)\n"
)
JS = {
    "a.js": "export function f(a) {}\nexport class B {\n  m(a) {}\n}\n",
    "c.js": "function g(a) {}\nmodule.exports = {g}\n",
}
TS = {
    "src/a.ts": "export interface I { p: number }\nexport const f = (a: number) => a\n",
    "src/index.ts": "export * from './a'\n",
}
TS_USE = {"src/u.tsx": "import {f, I} from './index.js'\nconst x = (i: I) => <b>{f(i.p)}</b>\n"}
GO = {
    "go.mod": "module x.test/m\n",
    "p/a.go": "package p\n\ntype T struct{}\n\nfunc (t *T) M(a int) {}\n\nfunc F(a int) {}\n",
}
GO_USE = {"main.go": 'package main\n\nimport "x.test/m/p"\n\nfunc main() { p.F(1) }\n'}
RS = {
    "src/lib.rs": "mod a;\nmod b;\n",
    "src/a.rs": "pub fn f(a: i32) {}\npub struct S;\nimpl S {\n    pub fn m(&self, a: i32) {}\n}\n",
    "src/b.rs": "",
}
RS_USE = {"src/b.rs": "use crate::a::S;\nfn g(s: &S) { super::a::f(1); s.m(1); }\n"}
A = "src/main/java/p/A.java"
JAVA = {A: "package p;\npublic class A {\n  public A(int a) {}\n  public void m(int a) {}\n}\n"}
JAVA_HEIR = {"src/main/java/p/B.java": "package p;\nclass B extends A {\n  void go() { m(1); }\n}\n"}
JAVA_USE = {
    "src/main/java/q/C.java": "package q;\nimport p.A;\nclass C {\n  void go() { A a = new A(1); a.m(1); }\n}\n"
}
SYNC, ASYNC = {"l.py": "def f():\n    return 1\n"}, {"l.py": "async def f():\n    return 1\n"}
AWAITS = {"u.py": "from l import f\nasync def g():\n    await f()\n"}
GO_STRUCT = {**GO, "p/a.go": "package p\n\ntype T struct {\n\tA int\n}\n"}
RS_STRUCT = {
    **RS,
    "src/a.rs": "pub struct T { pub a: i32 }\npub enum E { V { a: i32 } }\npub fn f() -> i32 { 1 }\n",
}
MADE = {"l.py": "class Cart:\n    def total(self):\n        pass\ndef make() -> Cart:\n    pass\n"}
MAKES = {"u.py": "from l import make\ndef g():\n    c = make()\n    c.total()\n"}
ELSEWHERE = {"l.py": "import cart\ndef make() -> cart.Cart:\n    pass\n"}
WRAPPER = {"l.py": "def f():\n    return g()\n"}
WORKSPACE = {
    "p/package.json": '{"name": "@shop/p", "exports": {".": {"import": "./dist/index.js"}}}',
    **{f"p/{path}": text for path, text in TS.items()},
}
OVERLOADS = ("import os", "import os\ndef f(a): ...\ndef f(a, b): ...")
DJANGO = "class Migration:\n    dependencies = [('a', '0001_initial')]\n"
ALEMBIC = "revision: str = '{}'\ndown_revision = 'w'\n"
ROUTE = "from site import app\n@app.get('/a')\ndef view():\n    pass\n"


def ends(path, line, middle="#"):
    """Each side adds `line`, at its own end of a file."""
    text = f"{GAP}{middle}{GAP}"
    return {path: text}, {path: line + text}, {path: text + line}


CASES = {
    "a renamed function": (PY, {CART: ("def total", "def sum_")}, CALL, ["total"]),
    "a call through a re-export": (PY, {CART: ("tax", "tax, fee")}, {"u.py": "import shop\nshop.total(1, 2)\n"}, ["total"]),
    "an import inside a function": (PY, {CART: ("tax", "rate")}, {"u.py": "def f():\n    from shop import total\n    total(1, tax=2)\n"}, ["total"]),
    "a new optional parameter": (PY, {CART: ("tax", "tax, fee=0")}, CALL, []),
    "a parameter renamed but passed by position": (PY, {CART: ("tax", "rate")}, CALL, []),
    "swapped parameters": (PY, {CART: ("items, tax", "tax, items")}, CALL, ["total"]),
    "a parameter made keyword-only": (PY, {CART: ("tax", "*, tax")}, CALL, ["total"]),
    "a removed import": (PY, {CART: ("import os\n", "")}, {CART: ("pass", "os.getcwd()")}, ["os"]),
    "a deleted module": (PY, {CART: None}, CALL, ["total"]),
    "independent edits of one file": (PY, {CART: ("return 1", "return 2")}, {CART: ("pass", "return 3")}, []),
    "a local of the same name": (PY, {CART: ("def total", "def sum_")}, {CART: ("pass", "total = 1\n    return total")}, []),
    "a namesake elsewhere": (PY, {CART: ("def total", "def sum_")}, {"u.py": "def total():\n    pass\ntotal()\n"}, []),
    "a function moved and imported back": (PY, {CART: ("def total(items, tax):\n    return 1", "from .sums import total"), "src/shop/sums.py": "def total(items, tax):\n    return 2\n"}, CALL, []),
    "half-typed code": (PY, {CART: ("def total(items, tax):", "def total(items, [")}, CALL, []),
    "an inherited method": (PY, {BASE: ("save", "store")}, HEIR, ["Base.save"]),
    "an inherited attribute": (PY, {BASE: ("size", "length")}, HEIR, ["Base.size"]),
    "a method moved up": (PY, {BASE: "class Root:\n    def save(self, a):\n        pass\n\nclass Base(Root):\n    size = 1\n"}, HEIR, []),
    "a constructor": (PY, {BASE: ("__init__(self, a", "__init__(self, a, b")}, {"u.py": "from shop import base\nbase.Base(1)\n"}, ["Base"]),
    "a dataclass field": (PY, {"src/shop/row.py": ("a: int", "a: int\n    b: int")}, {"u.py": "from shop.row import Row\nRow(1)\n"}, ["Row"]),
    "a name defined twice": (PY, {CART: ("import os", "import os\ndef new():\n    return 1")}, {CART: ("pass\n", "pass\ndef new():\n    return 1\n")}, ["new"]),
    "js: a dropped export": (JS, {"a.js": ("export function", "function")}, {"u.js": "import {f as h} from './a'\nh(1)\n"}, ["f"]),
    "js: an inherited method": (JS, {"a.js": ("m(a)", "n(a)")}, {"u.js": "import * as a from './a'\nclass C extends a.B { go() { this.m(1) } }\n"}, ["B.m"]),
    "js: require": (JS, {"c.js": ("g(a)", "g(a, b)")}, {"u.js": "const {g} = require('./c')\ng(1)\n"}, ["g"]),
    "ts: a new required parameter": (TS, {"src/a.ts": ("a: number", "a: number, b: string")}, TS_USE, ["f"]),
    "ts: a new optional parameter": (TS, {"src/a.ts": ("a: number", "a: number, b?: string")}, TS_USE, []),
    "ts: a renamed property": (TS, {"src/a.ts": ("p:", "q:")}, TS_USE, ["I.p"]),
    "go: a signature": (GO, {"p/a.go": ("F(a int", "F(a, b int")}, GO_USE, ["F"]),
    "go: a move within the package": (GO, {"p/a.go": ("func F(a int) {}\n", ""), "p/f.go": "package p\n\nfunc F(a int) {}\n"}, GO_USE, []),
    "go: a method": (GO, {"p/a.go": ("M(", "N(")}, {"p/b.go": "package p\n\nfunc (t *T) Go() { t.M(1) }\n"}, ["T.M"]),
    "go: one name in two files": (GO, {"p/b.go": "package p\n\nfunc G() {}\n"}, {"p/c.go": "package p\n\nfunc G() {}\n"}, ["G"]),
    "rust: a renamed function": (RS, {"src/a.rs": ("fn f", "fn h")}, RS_USE, ["f"]),
    "rust: a method's signature": (RS, {"src/a.rs": ("&self, a: i32", "&self")}, RS_USE, ["S.m"]),
    "rust: a new body": (RS, {"src/a.rs": ("f(a: i32) {}", "f(a: i32) { a; }")}, RS_USE, []),
    "java: an inherited method": (JAVA, {A: ("void m", "void n")}, JAVA_HEIR, ["A.m"]),
    "java: a constructor": (JAVA, {A: ("A(int a", "A(int a, int b")}, JAVA_USE, ["A"]),
    "java: a method made private": (JAVA, {A: ("public void", "private void")}, JAVA_USE, ["A.m"]),
    "java: a new overload": (JAVA, {A: ("  public void", "  public void m() {}\n  public void")}, JAVA_USE, []),
    "a module made a package": (PY, {CART: None, "src/shop/cart/__init__.py": "from .sums import *\n", "src/shop/cart/sums.py": PY[CART]}, CALL, []),
    "a module made a package without the name": (PY, {CART: None, "src/shop/cart/__init__.py": ""}, CALL, ["total"]),
    "a method through a field": (PY, {BASE: ("save", "store")}, {"u.py": FIELD}, ["Base.save"]),
    "a signature through a field": (PY, {BASE: ("save(self, a", "save(self, a, b")}, {"u.py": FIELD}, ["Base.save"]),
    "a method of a module's instance": (PY, {BASE: ("save(self, a", "save(self, a, b")}, {"u.py": "from shop.base import Base\none = Base(1)\none.save(1)\n"}, ["Base.save"]),
    "a method of a result": (PY, {BASE: ("save(self, a", "save(self, a, b")}, {"u.py": "from shop.base import Base\nBase(1).save(1)\n"}, ["Base.save"]),
    "js: a parameter that is tested for": (JS, {"a.js": ("f(a) {}", "f(a, b) { return b ? 1 : a }")}, {"u.js": "import {f} from './a'\nf(1)\n"}, []),
    "js: a file made TypeScript": (JS, {"a.js": None, "a.ts": JS["a.js"]}, {"u.js": "import {f} from './a'\nf(1)\n"}, []),
    "js: a dynamic import": (JS, {"a.js": ("f(a)", "h(a)")}, {"u.js": "const {f} = await import('./a.js')\nf(1)\n"}, ["f"]),
    "ts: a method through a field": (JS, {"a.js": ("m(a)", "n(a)")}, {"u.ts": "import {B} from './a'\nclass S { constructor(private b: B) {} go() { this.b.m(1) } }\n"}, ["B.m"]),
    "ts: a method made private": ({"a.ts": JS["a.js"]}, {"a.ts": ("m(a)", "private m(a)")}, {"u.ts": "import {B} from './a'\nnew B().m(1)\n"}, ["B.m"]),
    "go: a field and a constructor": (GO, {"p/a.go": ("M(", "N(")}, {"p/b.go": "package p\ntype S struct{ t *T }\nfunc New() (*S, error) {}\nfunc g() { s, _ := New(); s.t.M(1) }\n"}, ["T.M"]),
    "go: one name for two systems": (GO, {"p/b_linux.go": "package p\n\nfunc G() {}\n"}, {"p/b_windows.go": "package p\n\nfunc G() {}\n"}, []),
    "rust: a file made a folder": (RS, {"src/a.rs": None, "src/a/mod.rs": RS["src/a.rs"]}, RS_USE, []),
    "rust: the package's own tests": ({**RS, "Cargo.toml": '[package]\nname = "my-m"\n'}, {"src/a.rs": ("fn f", "fn h")}, {"tests/t.rs": "use my_m::a::f;\n"}, ["f"]),
    "java: a method through a field": (JAVA, {A: ("void m", "void n")}, {"src/main/java/p/B.java": "package p;\nclass B { A a; void go() { a.m(1); } }\n"}, ["A.m"]),
    "java: an overrider": (JAVA, {A: ("void m", "void n")}, {"src/main/java/p/B.java": "package p;\nclass B extends A { @Override public void m(int a) {} }\n"}, ["A.m"]),
    "made async, with its result dropped": (SYNC, ASYNC, {"u.py": "from l import f\nf()\n"}, ["f"]),
    "made async, with its result used": (SYNC, ASYNC, {"u.py": "import l\nx = l.f() + 1\n"}, ["f"]),
    "made async, with its result passed on": (SYNC, ASYNC, {"u.py": "import asyncio, l\nasyncio.run(l.f())\n"}, []),
    "made async, and already awaited": ({"l.py": "def f():\n    return g()\n"}, ASYNC, AWAITS, []),
    "made async behind a decorator": (SYNC, {"l.py": ("def", "@blocking\nasync def")}, {"u.py": "from l import f\nf()\n"}, []),
    "no longer async": (ASYNC, SYNC, AWAITS, ["f"]),
    "no longer async, but it may return a coroutine": (ASYNC, {"l.py": "def f():\n    return g()\n"}, AWAITS, []),
    "a renamed class that gains a method": (PY, {BASE: ("class Base", "class Stem")}, {BASE: ("a):\n        pass\n", "a):\n        pass\n\n    def go(self):\n        self.save(1)\n")}, []),
    "a renamed class that gains an heir": (PY, {BASE: ("class Base", "class Stem")}, HEIR, ["Base"]),
    "made async, and its result awaited first": ({"l.py": "def f():\n    return g()\n"}, ASYNC, {"u.py": "from l import f\nasync def g():\n    return await f() + 1, await f() > 1\n"}, []),
    "rust: a renamed type that gains a method": (RS, {"src/a.rs": ("S;\nimpl S", "Z;\nimpl Z")}, {"src/a.rs": ("    pub fn m(&self, a: i32) {}\n", "    pub fn m(&self, a: i32) {}\n    fn n(&self) { Self::m(self, 1) }\n")}, []),
    "java: a renamed class that gains a method": ({A: f"class A {{{GAP}  void m() {{}}\n}}\n"}, {A: ("class A", "class Z")}, {A: ("m() {}", "m() {}\n  void n() { m(); }")}, []),
    "rust: a call inside a literal": (RS_STRUCT, {"src/a.rs": ("fn f", "fn h")}, {"src/b.rs": "use crate::a;\nfn g() { a::T { a: a::f() }; }\n"}, ["f"]),
    "a deleted class, reached through a result": (MADE, {"l.py": "def make() -> dict:\n    pass\n"}, MAKES, ["Cart.total"]),
    "a deleted class, beside a new one without the method": (MADE, {"l.py": "class Other:\n    a = 1\ndef make() -> Other:\n    pass\n"}, MAKES, ["Cart.total"]),
    "a renamed class, reached through a result": (MADE, {"l.py": ("Cart", "Basket")}, MAKES, []),
    "a moved class with a compatible method": (MADE, {**ELSEWHERE, "cart.py": "class Cart:\n    def total(self, tax=0):\n        pass\n"}, MAKES, []),
    "a moved class with a changed signature": (MADE, {**ELSEWHERE, "cart.py": "class Cart:\n    def total(self, tax):\n        pass\n"}, MAKES, ["Cart.total"]),
    "a moved class with a method made async": (MADE, {**ELSEWHERE, "cart.py": "class Cart:\n    async def total(self):\n        pass\n"}, MAKES, ["Cart.total"]),
    "a removed method, and a new class that has one of that name": (MADE, {"l.py": ("class Cart:", "class Cart:\n    pass\nclass Other:")}, MAKES, ["Cart.total"]),
    "a wrapper made an async generator": (WRAPPER, {"l.py": "async def f():\n    yield 1\n"}, {"u.py": "from l import f\nasync def g():\n    await f().__anext__()\n"}, []),
    "a coroutine made an async generator": (ASYNC, {"l.py": ("return", "yield")}, AWAITS, ["f"]),
    "made async, awaited and raised to a power": (WRAPPER, ASYNC, {"u.py": "from l import f\nasync def g():\n    return await f() ** 2, await f() ** 2 + 1\n"}, []),
    "made async, and only the base is awaited": (SYNC, ASYNC, {"u.py": "from l import f\nasync def g(x):\n    return await x ** f()\n"}, ["f"]),
    "go: a type defined from another has its fields": (GO_STRUCT, {"p/a.go": ("type T struct", "type T D\ntype D struct")}, {"p/b.go": "package p\nfunc g(t T) int { return t.A }\n"}, []),
    "an import and a definition of one name": (PY, {CART: ("import os", "import os\nfrom a import new")}, {CART: ("pass\n", "pass\ndef new():\n    pass\n")}, ["new"]),
    "the same import twice": (PY, {CART: ("import os", "import os\nimport re")}, {CART: ("pass\n", "pass\nimport re\n")}, []),
    "one name from two modules": (PY, {CART: ("import os", "import os\nfrom a import f")}, {CART: ("pass\n", "pass\nfrom b import f\n")}, ["f"]),
    "one name by two paths": (PY, {CART: ("import os", "import os\nfrom .row import Row")}, {CART: ("pass\n", "pass\nfrom shop.row import Row\n")}, []),
    "an import with a fallback": (PY, {CART: ("def total", "def sum_")}, {"u.py": "try:\n    from shop.cart import total\nexcept ImportError:\n    from shop.cart import sum_ as total\ntotal(1, 2)\n"}, []),
    "the same overloads on both sides": (PY, {CART: OVERLOADS, "a": ""}, {CART: OVERLOADS, "b": ""}, []),
    "ts: the same import twice": (*ends("m.ts", "import {z} from 'z'\n", "//"), ["z"]),
    "ts: a package of the workspace": (WORKSPACE, {"p/src/a.ts": ("f =", "h =")}, {"app/u.ts": "import {f} from '@shop/p'\nf(1)\n"}, ["f"]),
    "ts: a package from outside": (WORKSPACE, {"p/src/a.ts": ("f =", "h =")}, {"app/u.ts": "import {f} from '@shop/pq'\nf(1)\n"}, []),
    "django: one parent": ({}, {"a/migrations/0002_x.py": DJANGO}, {"a/migrations/0002_y.py": DJANGO}, [None]),
    "django: two applications": ({}, {"a/migrations/0002_x.py": DJANGO}, {"b/migrations/0007_y.py": DJANGO.replace("[(", "[('b', '0006_z'), (")}, []),
    "alembic: one parent": ({}, {"db/versions/x.py": ALEMBIC.format("x")}, {"db/versions/y.py": ALEMBIC.format("y")}, [None]),
    "sql: one number": ({}, {"db/migration/V2__x.sql": "a"}, {"db/migration/V2__y.sql": "b"}, [None]),
    "sql: a migration's up and its down": ({}, {"migrations/2_x.up.sql": "a"}, {"migrations/2_x.down.sql": "b"}, []),
    "toml: one key": (*ends("c.toml", "a = 1\n"), [None]),
    "toml: one key in two tables": (*ends("c.toml", "a = 1\n", "[t]"), []),
    "yaml: one key": (*ends("c.yaml", "a: 1\n"), [None]),
    "json: one key": ({"c.json": f'{{\n"m": 1{GAP}}}'}, {"c.json": ("{", '{"a": 1,')}, {"c.json": ("}", ',"a": 2}')}, [None]),
    "a dictionary's key": ({"c.py": f"T = {{\n0: 0,{GAP}}}"}, {"c.py": ("{", "{1: 1,")}, {"c.py": ("}", "1: 2}")}, [None]),
    "one route": (*ends("s.js", "app.get('/a', f)\n", "//"), [None]),
    "one route in two files": ({}, {"a.py": ROUTE}, {"b.py": ROUTE}, [None]),
    "one path with two methods": ({}, {"a.py": ROUTE}, {"b.py": ROUTE.replace("get", "post")}, []),
    "one path on two routers": ({}, {"a.py": ROUTE.replace("app", "router")}, {"b.py": ROUTE.replace("app", "router")}, []),
}  # fmt: skip


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    (desk := Desk(tmp_path_factory.mktemp("languages"))).commit({"README": ""})
    return Repository(desk.root)


@pytest.mark.parametrize("case", CASES)
def test_only_real_breaks_need_action(repository, case):
    project, ada, bob, broken = CASES[case]

    def edited(start, edits):
        texts = {
            p: project[p].replace(*edit) if isinstance(edit, tuple) else edit for p, edit in edits.items()
        }
        return repository.with_files(
            start, {p: None if t is None else ("100644", t.encode()) for p, t in texts.items()}
        )

    base = edited(repository.commit_at("HEAD"), project)
    lines = Line("ada", edited(base, ada)), Line("bob", edited(base, bob))
    (meeting,) = Meetings(Merger(repository), lines, None, ()).of_peers("ada", "bob")
    found = examine(Deriver(repository), meeting)
    assert [(each.kind, each.symbol) for each in found if each.needs_action] == [
        ("break", name) for name in broken
    ]
