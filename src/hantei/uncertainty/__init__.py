"""Intervals, promises and tests. docs/methods.md says what each assumes."""
