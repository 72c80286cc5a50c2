"""The board: what agents have in flight, before and between commits.

An agent's `driver` reads its `work`, with the names in its `code`, and sends facts about that in the
`protocol`. They go to a board that is `stored` in the user's journal, or to a team's `remote` one.

Only `pactrun.board.driver` is public.
"""
