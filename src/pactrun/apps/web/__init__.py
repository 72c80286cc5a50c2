"""The mounted routes: HTTP, MCP, WebMCP and the approval view. All go through one gate to the same rules."""
