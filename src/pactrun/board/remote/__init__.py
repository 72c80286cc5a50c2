"""A member's side of a board that a team service holds.

`board` takes a call, `privacy_filter` strips what may not travel, and `line` sends the rest, or `outbox`
keeps it through an outage. Code never goes to the service: `code_transfer` moves it through the team's own
git remote.
"""
