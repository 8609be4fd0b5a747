"""From a request to a saved flow."""
