"""The board itself: a fold over one journal stream. It touches no repository.

`board` takes a call, `rules`, `watch`, `actions` and `lead` decide which facts it makes true, `state` folds
those, and `view` is what the caller is told. Only `board` does I/O.
"""
