"""Android's shell, mksh, over an in-memory file system. Nothing here reaches the host."""
