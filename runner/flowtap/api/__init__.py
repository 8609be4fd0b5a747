"""flowtap from Python: the agent, and the decorator for a project's own steps."""
