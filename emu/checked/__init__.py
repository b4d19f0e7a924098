"""The usual driver: it checks every instruction for hazards, and lets the scheduler time the log afterwards."""
