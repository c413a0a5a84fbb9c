"""Questions that users ask of predictions. The answers are data and codes, never sentences."""
