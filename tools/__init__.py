"""What users see: the command line, reports, the test bench and the reference."""
