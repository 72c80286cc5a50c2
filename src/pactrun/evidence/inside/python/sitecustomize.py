"""Hooks pytest and unittest when they are imported. This folder runs in the project's own Python."""

from __future__ import annotations

import os
import sys
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader

_HERE = os.path.dirname(__file__)
_HOOKS = {"_pytest.config": "pact_pytest", "unittest": "pact_unittest"}


def _execute(name: str, spec: ModuleSpec | None = None) -> object:
    from importlib.util import module_from_spec, spec_from_loader

    spec = spec or spec_from_loader(name, SourceFileLoader(name, f"{_HERE}/{name}.py"))
    sys.modules[name] = module = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


class _Finder:
    @staticmethod
    def find_spec(name: str, path: list[str] | None = None, target: object = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name in _HOOKS else None
        if not (spec and isinstance(spec.loader, SourceFileLoader)):
            return None
        execute = spec.loader.exec_module

        def execute_and_hook(module: object) -> None:
            execute(module)
            if "pact_report" not in sys.modules:
                _execute("pact_report")
            _execute(_HOOKS[name]).install(module)

        spec.loader.exec_module = execute_and_hook
        return spec


sys.path[:] = [folder for folder in sys.path if folder != _HERE]
if os.environ.get("PACT_REPORT"):
    sys.meta_path.insert(0, _Finder)
if _shadowed := PathFinder.find_spec("sitecustomize"):
    _execute("sitecustomize", _shadowed)
