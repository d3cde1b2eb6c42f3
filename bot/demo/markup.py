"""Reads Slack's mrkdwn into a tree.

The page draws this tree, and tests read text, links and pings from it, so the two cannot disagree.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Any
from xml.sax.saxutils import escape, unescape

Json = dict[str, Any]

INLINE_TAGS = {"a", "strong", "em", "s", "code", "mention", "span", "th", "td"}

BRACKETS = re.compile(r"<((?:[@#!]|[a-z][a-z0-9+.-]*:)[^<>|\s]+)(?:\|([^<>]*))?>")
BARE_PING = re.compile(r"(?<!\w)@(channel|here|everyone)\b")
BARE_LINK = re.compile(
    r"https?://[^\s<>]*[^\s<>.,;:!?)\]'\"*_~]"
    r"|(?<![\w@./-])(?:[a-z0-9-]{1,63}\.){1,8}"
    r"(?:com|org|net|edu|gov|info|biz|io|ai|app|dev|co|me|ly|xyz|shop|store|us|uk|de|fr|es|ru|cn)"
    r"(?![\w-])(?:/[^\s<>]*[^\s<>.,;:!?)\]'\"*_~])?",
    re.IGNORECASE,
)
MRKDWN_SPAN = re.compile(
    rf"{BRACKETS.pattern}|`(?P<code>[^`\n]+)`"
    r"|(?<![^\W_])(?P<mark>[*_~])(?=\S)(?P<inner>(?:<[^<>\n]*>|(?!(?P=mark)).)++)(?P=mark)(?![^\W_])"
)
MARKS = {"*": "strong", "_": "em", "~": "s"}
QUOTE = re.compile(r"(?:>|&gt;) ?")


@dataclass(init=False, slots=True)
class Node:
    tag: str
    children: tuple["Node | str", ...]
    attrs: Json

    def __init__(self, tag: str, /, *children: "Node | str", **attrs: Any) -> None:
        self.tag, self.children, self.attrs = tag, children, attrs

    def find(self, tag: str) -> Iterator["Node"]:
        if self.tag == tag:
            yield self
        for child in self.children:
            if isinstance(child, Node):
                yield from child.find(tag)

    @property
    def plain(self) -> str:
        """The words that a reader sees: a line for each block, a tab between cells."""
        return "\n".join(line.rstrip() for line in self._words().splitlines() if line.strip())

    def _words(self) -> str:
        parts = (child if isinstance(child, str) else child._words() for child in self.children)
        words = ("\t" if self.tag == "tr" else "").join(parts)
        return words if self.tag in INLINE_TAGS else f"\n{words}\n"


def as_typed(text: str) -> str:
    """What Slack makes of a person's words: escaped, with links and mentions in brackets."""
    pieces = re.split(r"(<[@#!][^<>\s]+>)", text)
    return "".join(
        piece if index % 2 else "".join(map(_encoded, _linked(piece)))
        for index, piece in enumerate(pieces)
    )


def _encoded(part: Node | str) -> str:
    if isinstance(part, str):
        return escape(part)
    url, label = escape(part.attrs["href"]), escape(part.plain)
    return f"<{url}>" if url == label else f"<{url}|{label}>"


def mrkdwn(text: str, *, verbatim: bool = False, bare_pings: bool = False) -> Node:
    blocks: list[Node] = []
    for index, piece in enumerate(re.split(r"```(.+?)```", text, flags=re.DOTALL)):
        if index % 2:
            blocks.append(Node("pre", *_bracketed(piece.strip("\n"))))
        elif piece.strip():
            blocks.extend(_paragraphs(piece.strip("\n"), verbatim))
    bare = BARE_PING.findall(text) if bare_pings and not verbatim else []
    return Node("text", *blocks, pings=_pings(text) + [f"!{name}" for name in bare])


def _pings(source: str) -> list[str]:
    """Read from the source, since neither code marks nor backslashes are known to disarm one."""
    targets = (match[1] for match in BRACKETS.finditer(source))
    return [t for t in targets if t[0] in "@!" and not t.startswith("!date^")]


def _paragraphs(text: str, verbatim: bool) -> Iterator[Node]:
    for quoted, lines in groupby(text.split("\n"), lambda line: bool(QUOTE.match(line))):
        body = "\n".join(QUOTE.sub("", line, count=1) if quoted else line for line in lines)
        yield Node("blockquote" if quoted else "p", *_spans(body, verbatim))


def _spans(text: str, verbatim: bool) -> Iterator[Node | str]:
    def words(piece: str) -> list[Node | str]:
        return [unescape(piece)] if verbatim else list(_linked(unescape(piece)))

    end = 0
    for match in MRKDWN_SPAN.finditer(text):
        yield from words(text[end : match.start()])
        end = match.end()
        if match["mark"]:
            yield Node(MARKS[match["mark"]], *_spans(match["inner"], verbatim))
        elif match["code"]:
            yield Node("code", *_bracketed(match["code"]))
        else:
            yield _reference(match[1], match[2])
    yield from words(text[end:])


def _bracketed(text: str) -> Iterator[Node | str]:
    end = 0
    for match in BRACKETS.finditer(text):
        yield unescape(text[end : match.start()])
        yield _reference(match[1], match[2])
        end = match.end()
    yield unescape(text[end:])


def _reference(target: str, label: str | None) -> Node:
    if target.startswith("!date^"):
        return Node("span", unescape(label or ""))
    if target[0] in "@#!":
        return mention(target)
    return Node("a", unescape(label or target), href=unescape(target))


def mention(target: str) -> Node:
    return Node("mention", target.replace("!", "@", 1), target=target)


def _linked(text: str) -> Iterator[Node | str]:
    """Slack links bare URLs and domains by itself."""
    end = 0
    for match in BARE_LINK.finditer(text):
        yield text[end : match.start()]
        yield Node("a", match[0], href=match[0] if "://" in match[0] else f"http://{match[0]}")
        end = match.end()
    yield text[end:]
