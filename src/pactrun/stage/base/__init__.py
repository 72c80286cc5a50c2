"""The base: the exact files that a job started from, whatever happens to the working tree afterwards.

    checkout    for a job that starts from a commit: how that differs from the working tree
    delta       how the working tree differed from the trunk
    trunk       one copy of the files that git does not ignore, shared by a project's jobs

A trunk changes only while no base rests on it. What git ignores is not copied: it is *live*, and shows
through from the working tree. No secret is ever part of a base.
"""
