"""Annotations to what people read: the terminal, a page, a notebook."""
