"""What a team has decided about files that the merge could not place."""

from typing import Self

from pydantic import BaseModel

FILES_FILE = "files.yaml"


class Decisions(BaseModel, frozen=True):
    @classmethod
    def parse(cls, data: bytes) -> Self:
        """Raises `UnreadableFile`."""
        return cls()

    def __or__(self, other: Self) -> Self:
        return other
