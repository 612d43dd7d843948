"""Planes worth looking at, and values spread smoothly over them."""
