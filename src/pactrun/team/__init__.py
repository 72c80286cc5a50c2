"""The team service: the board for people in separate clones, over HTTP, in a PostgreSQL journal.

It adds no rule to the board. It decides only who is asking: a token reaches one project, and acts as
the agents that its member joined. All that lasts is in the journal, so a process can be replaced at any time.
A member's side is `pactrun.board.remote`, which needs none of this package.
"""
