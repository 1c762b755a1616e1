"""Walking and rewriting the objects of a document."""

from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from msgspec.structs import astuple, replace

from tiercel.lang.syntax import Document, Line, Node

_N = TypeVar("_N", bound=Node)


def find(root: Node, kind: type[_N]) -> Iterator[_N]:
    """Every node of that kind at or under `root`, each before its own parts."""
    pending: list[object] = [root]
    while pending:
        item = pending.pop()
        if isinstance(item, kind):
            yield item
        if isinstance(item, Node):
            pending.extend(reversed(astuple(item)))
        elif isinstance(item, tuple):
            pending.extend(reversed(item))


def rewrite(root: _N, change: Callable[[Node], Node]) -> _N:
    """A copy in which every node has been through `change`, its parts first."""

    def visit(item: Any) -> Any:
        if isinstance(item, tuple):
            return tuple(map(visit, item))
        if isinstance(item, Node):
            return change(replace(item, **{field: visit(getattr(item, field)) for field in item.__struct_fields__}))
        return item

    changed: _N = visit(root)
    return changed


def without_comments(root: _N) -> _N:
    def bare(node: Node) -> Node:
        if isinstance(node, Line):
            return replace(node, comments=(), remark=None)
        return replace(node, closing_comments=()) if isinstance(node, Document) else node

    return rewrite(root, bare)
