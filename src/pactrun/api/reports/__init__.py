"""Accounts of a job, a project or the journal. Nothing here starts a job or moves one on."""
