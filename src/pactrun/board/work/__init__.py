"""Reading the real work in a repository.

`lines` finds each line of unmerged work, `meetings` says which merges matter, `names` and `checks` judge
those, and `detector` tells a board. No index, worktree or branch changes unless an agent asks for that.
"""
