"""The client for OpenAI-compatible model servers, and the planner that asks a model for a plan."""
