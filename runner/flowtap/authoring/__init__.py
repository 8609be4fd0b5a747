"""Writing flows from requests and in the playground."""

MAX_STEPS = 40  # for one request
