"""Where things are and what the user chose: the home folder, the project, config, trust and the signing key.

A project's files can narrow what a job may do. They widen it only once the user has trusted them.
"""
