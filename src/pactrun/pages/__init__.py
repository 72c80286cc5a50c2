"""What Pact's web servers share: one way to listen, one set of headers, and templates with one look.

Whatever a template prints is escaped, and characters that could disguise a line are spelled out.
`rendering` and `diff` need no extra, so a receipt can be a page without a server.
"""
