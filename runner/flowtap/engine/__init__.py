"""One flow on one device: steps, the replan loop, and actions as device tasks."""
