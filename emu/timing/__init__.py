"""The clock: a second reader of what the cores ran. It affects no value but the time."""
