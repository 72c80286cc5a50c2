"""A module for each wire format: its `write` makes a request, and its `read` follows a reply. No I/O."""
