"""The MCP server: the actions as tools, for an agent that has no shell and no file system."""
