"""The MCP server: parse, call an operation, reply."""
