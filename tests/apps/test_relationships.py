"""New rows that the ORM links to each other by random keys."""

from uuid import UUID, uuid4

from sqlalchemy import Column, ForeignKey, Table
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column, relationship

from pactrun.apps import install


class Base(DeclarativeBase):
    pass


TAGGINGS = Table(
    "taggings",
    Base.metadata,
    Column("post_id", ForeignKey("posts.id"), primary_key=True),
    Column("tag_id", ForeignKey("tags.id"), primary_key=True),
)


class Tag(Base):
    __tablename__ = "tags"
    id: Mapped[UUID] = mapped_column(primary_key=True, default=uuid4)
    name: Mapped[str]


class Body(Base):
    __tablename__ = "bodies"
    post_id: Mapped[UUID] = mapped_column(ForeignKey("posts.id"), primary_key=True)
    text: Mapped[str]


class Post(Base):
    __tablename__ = "posts"
    id: Mapped[UUID] = mapped_column(primary_key=True, default=uuid4)
    title: Mapped[str]
    tags: Mapped[list[Tag]] = relationship(secondary=TAGGINGS)
    body: Mapped[Body] = relationship()


def test_rows_whose_keys_are_made_of_new_random_keys_are_committed_and_reversed(app):
    with app.engine.begin() as connection:
        Base.metadata.create_all(connection)
        install(connection)
    before = app.rows()

    def publish(session):
        tags = [Tag(name=name) for name in "abcde"]
        session.add_all(tags)
        for n in range(5):
            session.add(Post(title=str(n), tags=tags[n : n + 2], body=Body(text=str(n))))

    app.land(plan := app.attempt(publish))
    linked = app.sql(
        "SELECT title || text || name FROM posts JOIN bodies ON bodies.post_id = posts.id"
        " JOIN taggings ON taggings.post_id = posts.id JOIN tags ON tags.id = tag_id ORDER BY 1"
    )
    assert " ".join(row[0] for row in linked) == "00a 00b 11b 11c 22c 22d 33d 33e 44e"
    app.reverse(plan)
    assert app.rows() == before
