"""From a request to a saved flow."""

MAX_STEPS = 40  # for one request
