"""From a statement to the log: operands are bound once, and each dispatch becomes an entry."""
