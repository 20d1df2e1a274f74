"""An Answer's Markdown as a tree of a few harmless elements, so that the page never parses HTML."""

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from postroom.schemas.base import Value

# A link or an image could carry figures to another site, so they stay text, as HTML does.
_PARSER = MarkdownIt("commonmark", {"html": False}).enable("table").disable(["link", "image", "autolink", "reference"])


class Element(Value):
    tag: str
    children: list["Element | str"] = []
    numeric: bool = False
    """For a cell of a column of figures."""
    start: int | None = None
    """For a list that does not count from 1."""


def elements(markdown: str) -> list[Element | str]:
    return _children(SyntaxTreeNode(_PARSER.parse(markdown)))


def _children(node: SyntaxTreeNode) -> list[Element | str]:
    return [element for child in node.children for element in _convert(child)]


def _convert(node: SyntaxTreeNode) -> list[Element | str]:
    match node.type:
        case "text":
            return [node.content]
        case "softbreak" | "hardbreak":
            return [Element(tag="br")]
        case "code_inline":
            return [Element(tag="code", children=[node.content])]
        case "fence" | "code_block":
            return [Element(tag="pre", children=[node.content])]
        case "heading":
            return [Element(tag="h3", children=_children(node))]
    if node.type == "inline" or node.hidden:
        return _children(node)
    numeric = node.attrs.get("style") == "text-align:right"
    return [Element(tag=node.tag, children=_children(node), numeric=numeric, start=node.attrs.get("start"))]


def lines_of(block: Element | str) -> list[list[str]]:
    """As plain text: a cell for each line, or for each of a table's cells."""
    if isinstance(block, str):
        return [[block]]
    parts = [child for child in block.children if isinstance(child, Element)]
    match block.tag:
        case "tr":
            return [[_text(cell) for cell in parts]]
        case "table" | "thead" | "tbody" | "blockquote":
            return [line for part in parts for line in lines_of(part)]
        case "ol":
            return [[f"{number}. {_text(item)}"] for number, item in enumerate(parts, block.start or 1)]
        case "ul":
            return [[f"• {_text(item)}"] for item in parts]
    return [[line] for line in _text(block).splitlines()]


def _text(part: Element | str) -> str:
    if isinstance(part, str):
        return part
    return "\n" if part.tag == "br" else "".join(map(_text, part.children))
