"""Reading the real work in a repository.

`lines` finds each line of unmerged work, `meetings` says which merges matter, and a `comparison` judges those
by their `names` and by running `checks`. No index, worktree or branch changes unless an agent asks for that.
"""
