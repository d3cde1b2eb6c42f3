"""Turns valid blocks into the tree that the page draws and tests read."""

from collections.abc import Callable
from xml.sax.saxutils import unescape

from bot.demo import markup
from bot.demo.markup import Json, Node

STYLES = {"code": "code", "bold": "strong", "italic": "em", "strike": "s"}
PARAGRAPHS = {
    "rich_text_section": "p",
    "rich_text_quote": "blockquote",
    "rich_text_preformatted": "pre",
}
MENTIONS = {
    "user": ("@", "user_id"),
    "channel": ("#", "channel_id"),
    "usergroup": ("!subteam^", "usergroup_id"),
    "broadcast": ("!", "range"),
}


def draw(blocks: list[Json]) -> Node:
    return Node("blocks", *(BLOCKS[block["type"]](block) for block in blocks))


def identified(blocks: list[Json]) -> list[Json]:
    """Slack gives an id to each block that has none."""
    return [{"block_id": f"b{index}", **block} for index, block in enumerate(blocks)]


def rich_text(block: Json) -> Node:
    parts = [_rich_part(part) for part in block["elements"]]
    targets = (found.attrs["target"] for part in parts for found in part.find("mention"))
    return Node("text", *parts, pings=[target for target in targets if target[0] != "#"])


def _rich_part(part: Json) -> Node:
    if part["type"] != "rich_text_list":
        return Node(PARAGRAPHS[part["type"]], *map(_rich_span, part["elements"]))
    items = (Node("li", _rich_part(item)) for item in part["elements"])
    tag = "ol" if part["style"] == "ordered" else "ul"
    return Node(tag, *items, start=part.get("offset", 0) + 1, indent=part.get("indent", 0))


def _rich_span(span: Json) -> Node:
    match span["type"]:
        case "text":
            node = Node("span", span["text"])
        case "link":
            node = Node("a", span.get("text") or span["url"], href=span["url"])
        case kind:
            sigil, field = MENTIONS[kind]
            node = markup.mention(sigil + span.get(field, ""))
    for style, tag in STYLES.items():
        if span.get("style", {}).get(style):
            node = Node(tag, node)
    return node


def _text(text: Json) -> Node:
    if text["type"] == "plain_text":
        return Node("p", unescape(text["text"]))
    return markup.mrkdwn(text["text"], verbatim=text.get("verbatim", False), bare_pings=True)


def _button(button: Json, block: Json) -> Node:
    label = unescape(button["text"]["text"])
    action = {"type": "button", "action_id": "", "block_id": block["block_id"], **button}
    return Node("button", label, action=action)


def _section(block: Json) -> Node:
    accessory = [_button(block["accessory"], block)] if "accessory" in block else []
    return Node("section", Node("blocks", _text(block["text"])), *accessory)


def cell(content: Json) -> Node:
    return rich_text(content) if content["type"] == "rich_text" else Node("span", content["text"])


def _table(block: Json) -> Node:
    settings = dict(enumerate(block.get("column_settings", [])))

    def row(tag: str, cells: list[Json]) -> Node:
        drawn = (Node(tag, cell(one), **settings.get(i) or {}) for i, one in enumerate(cells))
        return Node("tr", *drawn)

    head, *body = block["rows"]
    return Node(
        "table", Node("thead", row("th", head)), Node("tbody", *(row("td", r) for r in body))
    )


BLOCKS: dict[str, Callable[[Json], Node]] = {
    "section": _section,
    "context": lambda block: Node("context", *map(_text, block["elements"])),
    "header": lambda block: Node("h3", unescape(block["text"]["text"])),
    "divider": lambda block: Node("hr"),
    "actions": lambda block: Node("actions", *(_button(b, block) for b in block["elements"])),
    "input": lambda block: Node("input", block["label"]["text"], block=block),
    "rich_text": rich_text,
    "table": _table,
    "data_visualization": lambda block: Node("chart", block["title"], chart=block["chart"]),
}
