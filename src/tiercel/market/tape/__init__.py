"""Reading market data from the files that traders have, and cutting it into trading days."""
