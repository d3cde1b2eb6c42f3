"""HTML as Markdown, with its headings and tables."""

import re
from textwrap import indent
from urllib.parse import urlsplit

from bs4 import BeautifulSoup, Tag
from markdownify import MarkdownConverter

from agent.docs.document import Document, doc_id, web_url

_NEVER_TEXT = "head, title, script, style, template, noscript, svg, iframe, select"
_AROUND_THE_CONTENT = (
    "nav, dialog, body > header, footer:not(main *, article *), aside:not(main *, article *), "
    "[role=navigation], [role=banner], [role=contentinfo], [role=dialog], [role=search]"
)


def html_to_markdown(html: str, *, whole_page: bool) -> str:
    """With `whole_page`, menus, banners and footers are left out. Without, all is content."""
    return _markdown(BeautifulSoup(html, "lxml"), whole_page)


def read_page(html: bytes | str, url: str) -> Document:
    """A web page's content. Its text is empty if it has none."""
    address = urlsplit(url)
    name = f"{address.netloc}{address.path} {address.query}".strip()
    page = read_html(html, doc_id(name))
    return page.model_copy(update={"title": page.title or name, "url": web_url(url)})


def read_html(html: bytes | str, id: str) -> Document:
    """A page under its own title, address and date, where it states them."""
    page = BeautifulSoup(html, "lxml")
    title = page.select_one("head > title") or page.h1
    canonical = page.select_one("link[rel=canonical]")
    modified = page.select_one("meta[property='article:modified_time'][content]")
    return Document(
        id=id,
        title=" ".join(title.get_text().split()) if title else "",
        url=web_url(canonical.get("href")) if canonical else None,
        date=str(modified["content"])[:10] if modified else None,
        text=_markdown(page, whole_page=True),
    )


def _markdown(page: BeautifulSoup, whole_page: bool) -> str:
    for tag in page.select(f"{_NEVER_TEXT}, {_AROUND_THE_CONTENT}" if whole_page else _NEVER_TEXT):
        tag.extract()
    main = page.select_one("main, [role=main]") if whole_page else None
    content = main if main and main.get_text(strip=True) else page
    # Escapes would make a passage differ from what a reader of the page sees and quotes.
    converter = _Converter(
        heading_style="atx",
        strip=["a", "img", "b", "strong", "i", "em"],
        escape_asterisks=False,
        escape_underscores=False,
        table_infer_header=True,
    )
    try:
        text = converter.convert_soup(content)
    except RecursionError:  # Old editors leave hundreds of tags unclosed.
        text = content.get_text("\n")
    return re.sub(r"\n{3,}", "\n\n", text).strip()


class _Converter(MarkdownConverter):
    def convert_td(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        """A bar in a cell, as in a campaign's name, must not start a new column."""
        cell = text.replace("|", "\\|")
        return str(super().convert_td(el, cell, parent_tags))  # type: ignore[misc]

    convert_th = convert_td

    def convert_li(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        """The library counts all earlier items for each one; this goes on from the last."""
        mark = "-"
        if el.parent and el.parent.name == "ol":
            last = el.find_previous_sibling("li")
            given = str(last["value"] if last else el.parent.get("start"))
            el["value"] = str(int(given) + bool(last) if given.isdecimal() else 1)
            mark = f"{el['value']}."
        return f"{mark} {indent(text.strip(), ' ' * (len(mark) + 1)).lstrip()}\n"
