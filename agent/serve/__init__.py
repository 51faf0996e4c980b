"""The HTTP and MCP servers. `python -m agent.serve` starts the first."""
