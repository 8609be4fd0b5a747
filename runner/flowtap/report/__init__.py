"""Results as console lines, JSON, JUnit and HTML."""
