"""The agreement gate and the ledger of earned authority. Knows no domain."""
