"""A local page that shows the device live, and builds a flow from requests and steps."""
