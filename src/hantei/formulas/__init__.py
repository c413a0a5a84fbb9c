"""One formula for each metric, and the table that names them."""
