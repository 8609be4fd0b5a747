"""Android, through adb. No other package knows Android's class names, commands or dialogs."""
