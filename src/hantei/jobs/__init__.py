"""What the command and the app can be asked to do, and how each is a call of the library."""
