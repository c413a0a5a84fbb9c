"""The one validation layer: whatever users pass becomes checked NumPy arrays here."""
