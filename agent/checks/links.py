"""Finding whatever Markdown or Slack would show as a link or an image."""

import re
from dataclasses import dataclass

_LABEL = r"(?:[^\[\]\n]|\[[^\[\]\n]{0,200}\]){0,500}"
_URL_BODY = r"(?:[^\s<>()\[\]|\"]|\([^\s<>()]{0,200}\))"
_LINK = re.compile(
    rf"""!?\[(?P<label>{_LABEL})\]\(\s{{0,9}}<?(?P<url>{_URL_BODY}{{0,4000}})>?(?:\s[^()\n]{{0,300}})?\)
    | ^[ ]{{0,3}}\[(?P<name>[^\[\]\n]{{1,200}})\]:[ ]{{0,9}}<?
        (?P<defined>[^\s>/:]*[/:][^\s>]*)>?(?:[ ]+["'(].*)?$
    | <(?P<angled>[a-z][a-z\d+.-]{{1,30}}:[^\s<>|]+)(?:\|(?P<shown>[^<>\n]*))?>
    | (?P<bare>(?:[a-z]{{2,10}}://|\bmailto:|\bwww\.
        |(?<![\w.@/-])(?:[a-z\d-]{{1,63}}\.){{1,5}}(?-i:[a-z]{{2,10}})[/?](?=\w)){_URL_BODY}+(?<![.,;:!?*_'`]))
    """,
    re.VERBOSE | re.IGNORECASE | re.MULTILINE,
)
_REFERENCE = re.compile(rf"!?\[({_LABEL})\]\[([^\[\]\n]{{0,200}})\]")


@dataclass(frozen=True)
class Link:
    url: str
    label: str
    """What is left when the link is removed."""
    start: int
    end: int


def find_links(text: str) -> list[Link]:
    if not any(mark in text for mark in ("/", "](", "www.", "<", "?", "mailto:", "]:")):
        return []
    links, defined = [], {}
    for match in _LINK.finditer(text):
        url = match["url"] or match["defined"] or match["angled"] or match["bare"] or ""
        links.append(Link(url, match["label"] or match["shown"] or "", *match.span()))
        if match["name"]:
            defined[match["name"].lower()] = url
    for match in _REFERENCE.finditer(text) if defined else ():
        if target := defined.get((match[2] or match[1]).lower()):
            links.append(Link(target, match[1], *match.span()))
    return sorted(links, key=lambda link: link.start)


def same_page(one: str, other: str) -> bool:
    """People leave out the scheme, and a closing slash."""
    return len({re.sub(r"^https?://", "", url).rstrip("/") for url in (one, other)}) == 1
