"""Replies of a scripted model that reads data from the virtual shop."""

import re

_PRODUCT = re.compile(r'\d+ button "([^"]+)" "[^"]+" "\$([\d.]+)"')


def lister(request):
    """The name and the price of each product on show."""
    answer = [{"name": name, "price": float(price)} for name, price in _PRODUCT.findall(request)]
    return {"all": False, "how": "copied", "lines": [], "keep": [], "answer": answer}
