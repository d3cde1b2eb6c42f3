"""A typed function becomes a tool."""

from typing import Literal

import pytest

from agent.sources import Source
from agent.tools.tool import Found, ToolError, tool


@tool("Looking for {word}")
async def find(
    context,
    word: str,
    near: int | None,
    order: Literal["old", "new"] = "new",
    n: float | None = None,
) -> Found:
    """Find a word.

    Args:
        word: What to find,
            in any case.
    """
    return Found(sources=(Source(id="doc_a", text=repr((word, near, order, n))),))


def test_the_schema_comes_from_the_signature_and_the_docstring():
    assert (find.name, find.description) == ("find", "Find a word.")
    assert find.schema == {
        "type": "object",
        "additionalProperties": False,
        "required": ["word", "near"],
        "properties": {
            "word": {"type": "string", "description": "What to find, in any case."},
            "near": {"type": "integer"},
            "order": {"type": "string", "enum": ["old", "new"], "default": "new"},
            "n": {"type": "number"},
        },
    }


async def test_null_means_the_default_and_numbers_may_be_quoted():
    found = await find.run(None, {"word": 7, "near": None, "order": None, "n": "2.5"})

    assert found.sources[0].text == "('7', None, 'new', 2.5)"


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ({"near": 1}, "word: Field required"),
        ({"word": "a", "near": 1, "order": "best"}, "'old' or 'new'"),
        ({"word": "a", "near": 1, "colour": "red"}, "colour"),
    ],
)
async def test_bad_arguments_are_named(arguments, named):
    with pytest.raises(ToolError, match=named):
        await find.run(None, arguments)


def test_a_label_needs_no_valid_arguments():
    assert [find.label({"word": "{x}"}), find.label({})] == ["Looking for {x}", "Looking for "]
