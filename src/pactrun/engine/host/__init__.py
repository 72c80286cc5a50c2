"""The engine's side of `agents.protocol`: scope, grants, approvals, doubt, the journal and the stage."""
