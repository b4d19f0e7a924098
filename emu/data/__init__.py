"""Moving and computing data, and following which of it is undefined."""
