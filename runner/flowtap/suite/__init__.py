"""Many flows on the devices that it is handed."""
