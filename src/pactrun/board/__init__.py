"""The board: what agents have in flight, before and between commits.

The `detector` compares a repository's lines of `work`, with the names in their `code`, for an agent's
`driver`, a job or a `scan`. It sends what it finds in the `protocol`, to a board that is `stored` in the
user's journal or to a team's `remote` one.

Only `pactrun.board.driver` is public.
"""
