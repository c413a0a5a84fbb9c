"""Prediction files as people save them, read into columns. Nothing here holds a formula."""
