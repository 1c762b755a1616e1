"""Word problems in controlled English: two readers, the gate between them, and exact answers."""
