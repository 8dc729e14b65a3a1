"""TypeScript syntax trees, in a form that formatting does not change."""

import re
from collections.abc import Callable, Hashable, Iterator

import tree_sitter_typescript
from tree_sitter import Language, Node, Parser

from llkb.errors import LLKBError

LAYOUT = {"comment", ";", ",", "(", ")", "empty_statement"}
ESCAPED_QUOTE = re.compile(r"""\\(['"`])|(\\.)""")


class Unparsable(LLKBError):
    pass


def parse(source: str, *, jsx: bool) -> Node:
    grammar = tree_sitter_typescript
    language = Language(grammar.language_tsx() if jsx else grammar.language_typescript())
    root = Parser(language).parse(source.replace("\r\n", "\n").encode()).root_node
    if root.has_error:
        faults = (node for node in descendants(root) if node.is_error or node.is_missing)
        raise Unparsable(f"does not parse, at line {line_of(next(faults, root))}")
    return root


def descendants(node: Node) -> Iterator[Node]:
    waiting = [node]
    while waiting:
        yield (node := waiting.pop())
        waiting.extend(reversed(node.children))


def line_of(node: Node) -> int:
    return node.start_point[0] + 1


def text_of(node: Node | None) -> str:
    return (node.text or b"").decode() if node else ""


def parts_of(node: Node | None) -> list[Node]:
    return [child for child in node.children if child.type not in LAYOUT] if node else []


def call_of(node: Node) -> tuple[Node | None, str, list[Node]]:
    """A call's receiver, name and arguments. The name is empty if the node is no call."""
    function = node.child_by_field_name("function")
    if node.type != "call_expression" or function is None:
        return None, "", []
    name = text_of(function.child_by_field_name("property") or function)
    arguments = parts_of(node.child_by_field_name("arguments"))
    return function.child_by_field_name("object"), name, arguments


def shape_of(node: Node, inner: Callable[[Node], Hashable]) -> Hashable:
    """The same for any quotes, spacing and trailing commas. `inner` shapes the node's parts."""
    parts = parts_of(node)
    match node.type:
        case "statement_block":
            return "{}"  # Its statements are compared one by one.
        case "string" | "template_string" if all(p.type != "template_substitution" for p in parts):
            return "text", ESCAPED_QUOTE.sub(r"\1\2", text_of(node)[1:-1])
        case "property_identifier":
            return "text", text_of(node)
        case "parenthesized_expression" | "formal_parameters" | "required_parameter" if (
            len(parts) == 1
        ):
            return inner(parts[0])
    return (node.type, *map(inner, parts)) if node.child_count else text_of(node)


def exact_shape(node: Node) -> Hashable:
    return shape_of(node, exact_shape)
