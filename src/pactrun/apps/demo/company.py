"""The demo's tables, its fictional sample data, and its three operations."""

from datetime import UTC, datetime
from functools import partial

from sqlalchemy import Connection, ForeignKey, delete, insert, select, update
from sqlalchemy.orm import DeclarativeBase, Mapped, Session, mapped_column

from pactrun.apps import Refusal, Run, Transactions


class Base(DeclarativeBase):
    id: Mapped[int] = mapped_column(primary_key=True, sort_order=-1)


class Person(Base):
    __tablename__ = "people"
    name: Mapped[str]
    role: Mapped[str]
    status: Mapped[str] = mapped_column(default="active")
    api_token: Mapped[str | None] = mapped_column(default="sample-token")
    left_at: Mapped[datetime | None]


class Project(Base):
    __tablename__ = "projects"
    name: Mapped[str]
    owner_id: Mapped[int] = mapped_column(ForeignKey("people.id"))


class Grant(Base):
    __tablename__ = "grants"
    person_id: Mapped[int] = mapped_column(ForeignKey("people.id"))
    project_id: Mapped[int] = mapped_column(ForeignKey("projects.id"))
    level: Mapped[str]


class Invoice(Base):
    __tablename__ = "invoices"
    person_id: Mapped[int] = mapped_column(ForeignKey("people.id"))
    month: Mapped[str]
    dollars: Mapped[int]


_SAMPLE: dict[type[Base], tuple[str, list[tuple[object, ...]]]] = {
    Person: (
        "name role",
        [
            ("Ada Example", "admin"),
            ("Bo Placeholder", "employee"),
            ("Cy Sample", "contractor"),
            ("Di Specimen", "contractor"),
        ],
    ),
    Project: ("name owner_id", [("Moon Bakery", 3), ("Paper Submarine", 2), ("Cloud Knitting", 1)]),
    Grant: (
        "person_id project_id level",
        [(3, 1, "admin"), (3, 2, "write"), (4, 3, "read"), (2, 2, "admin")],
    ),
    Invoice: (
        "person_id month dollars",
        [(3, "October", 4200), (3, "November", 3900), (4, "November", 2750)],
    ),
}


def create(connection: Connection) -> None:
    Base.metadata.create_all(connection)
    for table, (columns, rows) in _SAMPLE.items():
        connection.execute(insert(table), [dict(zip(columns.split(), row, strict=True)) for row in rows])


def offboard_contractor(session: Session, run: Run, person_id: int, successor_id: int) -> None:
    """Offboard a contractor.

    Their access ends, and their projects go to the successor.
    """
    person = session.get_one(Person, person_id)
    if (person.role, person.status) != ("contractor", "active"):
        raise Refusal(f"{person.name} is not an active contractor.")
    for project in session.scalars(select(Project).where(Project.owner_id == person_id)).all():
        transfer_ownership(session, project.id, successor_id)
    session.execute(delete(Grant).where(Grant.person_id == person_id))
    leaving = update(Person).where(Person.id == person_id)
    session.execute(
        leaving.values(status="offboarded", api_token=None, left_at=datetime.now(UTC).replace(tzinfo=None))
    )
    run.send("farewell email", to=person.name)


def transfer_ownership(session: Session, project_id: int, owner_id: int) -> None:
    """Transfer ownership of a project."""
    session.get_one(Project, project_id).owner_id = session.get_one(Person, owner_id).id
    grant = session.scalar(select(Grant).filter_by(person_id=owner_id, project_id=project_id))
    grant = grant or Grant(person_id=owner_id, project_id=project_id)
    grant.level = "admin"
    session.add(grant)


def revoke_access(session: Session, grant_id: int) -> None:
    """Revoke access to a project."""
    session.delete(session.get_one(Grant, grant_id))


def declare(pact: Transactions) -> None:
    operation = partial(
        pact.operation,
        protect=["invoices"],
        never={
            "delete a person or a project": lambda change: (
                change.kind == "deleted" and change.table != "grants"
            ),
            "leave a project without an active owner": (
                "SELECT 1 FROM projects JOIN people ON people.id = owner_id WHERE status <> 'active'"
            ),
        },
    )
    no_access = "SELECT count(*) = 0 FROM grants WHERE person_id = :person_id"
    operation(ensure={"they have no access left": no_access})(offboard_contractor)
    owns_it = "SELECT owner_id = :owner_id FROM projects WHERE id = :project_id"
    operation(ensure={"the project is theirs": owns_it})(transfer_ownership)
    is_gone = "SELECT count(*) = 0 FROM grants WHERE id = :grant_id"
    operation(ensure={"the grant is gone": is_gone})(revoke_access)


def change_contractors_access(session: Session) -> None:
    """A colleague's ordinary write, made without Pact. It makes a plan to offboard any of them stale."""
    held = {(grant.person_id, grant.project_id) for grant in session.scalars(select(Grant))}
    projects = session.scalars(select(Project.id)).all()
    contractors = session.scalars(select(Person.id).filter_by(role="contractor", status="active")).all()
    for person in contractors:
        lacking = [project for project in projects if (person, project) not in held]
        if lacking:
            session.add(Grant(person_id=person, project_id=lacking[0], level="read"))
        else:
            grant = session.scalars(select(Grant).filter_by(person_id=person)).all()[-1]
            grant.level = "write" if grant.level == "read" else "read"
