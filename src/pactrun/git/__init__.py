"""The only package that starts git outside the sandbox.

There, git runs no program that its config names: no hook, filter, merge driver or monitor. Any of them can
be, or can load, a file that a job wrote. The one exception is Git LFS, without its plug-ins.
"""
