"""The actions that an agent can ask of its host, how risky each is, and the script that changes files."""
