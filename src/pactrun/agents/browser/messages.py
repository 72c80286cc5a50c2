"""What the engine and the browser's process say to each other, as one line of JSON each."""

from typing import Any, Literal

from msgspec import Struct

ORDERS = "orders"
"""The named pipe that orders arrive on, in the browser's folder."""


class Deed(Struct, frozen=True):
    verb: Literal["open", "read", "click", "fill", "tool"]
    target: str = ""
    """An address, an element or the name of a tool."""
    text: str = ""
    input: Any = None


class Preview(Struct, frozen=True):
    """What a deed would really touch, according to the page as it is now."""

    detail: str
    danger: str | None = None


class Order(Struct, frozen=True):
    deed: Deed
    approved: Preview | None = None
    """None only asks for the preview. Otherwise the deed is done, if this is still its preview."""


class Download(Struct, frozen=True):
    name: str
    content: bytes


class Seen(Struct, frozen=True):
    url: str
    text: str
    screenshot: bytes | None
    download: Download | None = None


class Report(Struct, frozen=True):
    preview: Preview | None = None
    url: str = ""
    """Of the page that the preview is about. It can hold a password, so it is not for the record."""
    problem: str | None = None
    held: str | None = None
    """What an unapproved deed tried to do. That was stopped, and the page is as it was before."""
    seen: Seen | None = None
