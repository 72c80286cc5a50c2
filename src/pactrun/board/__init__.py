"""The board: what agents have in flight, before and between commits.

It has two sides. The board itself (`protocol`, `rules`, `state`, `view`, `stored`) is a fold over one
journal stream, and touches no repository. An agent's side (`repository`, `code`, `derive`, `scan`)
reads the real work and sends facts about it; it changes no index, worktree or branch unless asked to.

Only `pactrun.board.driver` is public.
"""
