"""The MCP server: the operations as tools, for an agent that has no shell and no file system."""
