"""Screens that propose groups, and the windows that are grown from them."""
