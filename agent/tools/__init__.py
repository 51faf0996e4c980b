"""The tools through which a model, or an MCP client, looks at the data and queries it."""
