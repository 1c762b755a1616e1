"""Plans, orders, fills, risk and the bus. No I/O, clock, network or model."""
