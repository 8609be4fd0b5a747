"""Claims about a screen as exact assertions: building, proving and evaluating them. Nothing here touches a device."""
