"""Where a plan lands: a working tree, or a branch."""
