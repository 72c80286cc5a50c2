"""Reading the real work in a repository: snapshots, trial merges, footprints and test runs.

`scan` compares worktrees directly, and `detector` reports the same to a board for one agent. No index,
worktree or branch changes unless an agent asks for that.
"""
