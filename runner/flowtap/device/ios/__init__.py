"""iOS, through a WebDriverAgent that the user has started."""
