"""A shop for audio gear, with an account, search, filters, a cart and a checkout."""

from flowtap.virtual.apps.shop.app import Shop

__all__ = ["Shop"]
