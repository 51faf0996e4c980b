"""The local planner: reads a question as a plan, on a CPU and with no model server."""
