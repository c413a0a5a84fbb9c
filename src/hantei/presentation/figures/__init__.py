"""Each figure, as the data of a `Chart`."""
