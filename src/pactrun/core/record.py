"""The base of everything that is written to the journal."""

from msgspec import Struct


class Record(Struct, frozen=True, tag_field="type"):
    """The payload of an event. Its tag is the event's type.

    Records are a stored format: a field may be added with a default, and never changes its name or meaning.
    A field called `blob`, at any depth, names a blob; that is how an audit knows which ones must exist.
    """
