"""What a module can reach by importing, found from its source without running it."""

import ast
import sys
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import find_spec, resolve_name
from pathlib import Path


@dataclass
class Reach:
    """`importers` maps each module reached to the one that imported it. `opaque` ones hide what they import."""

    importers: dict[str, str] = field(default_factory=dict)
    opaque: set[str] = field(default_factory=set)
    empty: set[str] = field(default_factory=set)

    def route(self, module: str) -> str:
        importer = self.importers[module]
        return f"{self.route(importer)} -> {module}" if importer else module

    def code(self) -> set[str]:
        """The modules reached, less the standard library and packages that hold only a docstring."""
        return {name for name in self.importers if top(name) not in sys.stdlib_module_names} - self.empty


def top(module: str) -> str:
    return module.partition(".")[0]


def scan(module: str, packages: Collection[str]) -> Reach:
    """Follow every import, even one inside a function, through `packages`. Other libraries are only named."""
    reach = Reach()
    waiting = [(module, "")]
    while waiting:
        name, importer = waiting.pop(0)
        if name in reach.importers:
            continue
        reach.importers[name] = importer
        if top(name) not in packages:
            continue
        # Importing a module runs the packages above it. Tiercel's own root only lists the public names.
        if (parent := name.rpartition(".")[0]) not in ("", top(__name__)):
            waiting.append((parent, name))
        waiting.extend((imported, name) for imported in _imported(name, packages, reach))
    return reach


def _imported(name: str, packages: Collection[str], reach: Reach) -> Iterator[str]:
    spec = _find(name)
    if spec is not None and spec.origin is None:
        reach.empty.add(name)
        return
    if spec is None or not str(spec.origin).endswith(".py"):
        reach.opaque.add(name)
        return
    package = name if spec.submodule_search_locations else name.rpartition(".")[0]
    named, empty = _read(Path(str(spec.origin)).read_bytes(), package)
    if empty and package == name:
        reach.empty.add(name)
    for module, member in named:
        if module is None:
            reach.opaque.add(name)
        elif top(module) not in packages:
            yield top(module)
        else:
            yield f"{module}.{member}" if member and _find(f"{module}.{member}") else module


@lru_cache(maxsize=1024)
def _read(source: bytes, package: str) -> tuple[tuple[tuple[str | None, str], ...], bool]:
    """Each import as (module, member), with no module where it is chosen at run time; and whether there is no code."""
    tree = ast.parse(source)
    named: list[tuple[str | None, str]] = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            named += [(alias.name, "") for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            named += [(module, alias.name) for alias in node.names]
        elif _loads_code(node):
            named.append((None, ""))
    return tuple(named), len(tree.body) == (ast.get_docstring(tree) is not None)


def _loads_code(node: ast.AST) -> bool:
    match node:
        case ast.Name("exec" | "eval", ast.Load()) | ast.Attribute(ast.Name("builtins"), "exec" | "eval"):
            return True
        case ast.Name(name) | ast.Attribute(_, name) | ast.alias(name):
            return name in ("__import__", "import_module", "exec_module", "run_module", "run_path")
    return False


def _find(name: str) -> ModuleSpec | None:
    # `find_spec` would run the parent packages of a dotted name.
    parent, _, last = name.rpartition(".")
    if not parent:
        return find_spec(name)
    above = _find(parent)
    if above is None or not above.submodule_search_locations:
        return None
    return PathFinder.find_spec(last, list(above.submodule_search_locations))
