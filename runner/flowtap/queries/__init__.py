"""Reading a query's answer from the screen, by an extractor that a lock file stores. Nothing here touches a device."""
