"""The journal's tables. Its format version is the number of migrations applied.

They are written for SQLite, and `dialect` respells them for PostgreSQL.
A released migration never changes. Add another.
"""

STREAM_TABLES = (
    """CREATE TABLE events (
        position INTEGER PRIMARY KEY,
        v INTEGER NOT NULL, stream TEXT NOT NULL, seq INTEGER NOT NULL, epoch INTEGER NOT NULL,
        type TEXT NOT NULL, at TEXT NOT NULL, prev TEXT NOT NULL, data TEXT NOT NULL, hash TEXT NOT NULL,
        UNIQUE (stream, seq)
    )""",
    """CREATE TABLE streams (
        stream TEXT PRIMARY KEY, seq INTEGER NOT NULL, hash TEXT NOT NULL, epoch INTEGER NOT NULL
    )""",
)

MIGRATIONS: tuple[tuple[str, ...], ...] = (
    (
        *STREAM_TABLES,
        # `data` is null for a large blob, which is a file named by its hash.
        "CREATE TABLE blobs (hash TEXT PRIMARY KEY, size INTEGER NOT NULL, data BLOB)",
        "CREATE TABLE holds (holder TEXT NOT NULL, hash TEXT NOT NULL, PRIMARY KEY (holder, hash))",
        "CREATE INDEX holds_by_hash ON holds (hash)",
        """CREATE TABLE jobs (
            id TEXT PRIMARY KEY, project TEXT NOT NULL, root TEXT NOT NULL, kind TEXT NOT NULL, origin TEXT,
            title TEXT NOT NULL, state TEXT NOT NULL, waiting_for TEXT, committing INTEGER NOT NULL,
            created TEXT NOT NULL, updated TEXT NOT NULL
        )""",
        "CREATE INDEX jobs_by_project ON jobs (project, created)",
        "CREATE INDEX jobs_by_state ON jobs (project, state, updated)",
        "CREATE INDEX jobs_by_origin ON jobs (origin) WHERE origin IS NOT NULL",
        "CREATE INDEX jobs_committing ON jobs (root) WHERE committing = 1",
        # One row for each attempt at a model call that may have cost something. Money is decimal text.
        """CREATE TABLE calls (
            id TEXT PRIMARY KEY, job TEXT NOT NULL, model TEXT NOT NULL, at TEXT NOT NULL,
            open INTEGER NOT NULL, counted_usd TEXT NOT NULL, counted_tokens INTEGER NOT NULL,
            cost_usd TEXT, input_tokens INTEGER, output_tokens INTEGER, key TEXT, blob TEXT, incomplete TEXT
        )""",
        "CREATE INDEX calls_by_job ON calls (job, key)",
        "CREATE INDEX calls_by_time ON calls (at)",
    ),
    (
        # Where no disk is shared, a large blob is kept here instead of in a file.
        """CREATE TABLE blob_parts (
            hash TEXT NOT NULL, part INTEGER NOT NULL, data BLOB NOT NULL, PRIMARY KEY (hash, part)
        )""",
    ),
)

TABLES = ("events", "streams", "blobs", "holds", "jobs", "calls", "blob_parts")
