"""Rows reduced to exact counts that add with `+`."""
