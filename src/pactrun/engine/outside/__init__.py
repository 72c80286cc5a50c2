"""Running what `backends.outside` describes, in the sandbox: for an agent step, or as the verifier."""
