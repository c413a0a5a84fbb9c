"""`hantei app`: the jobs of the command, as forms in a browser."""
