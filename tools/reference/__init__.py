"""What the definitions say, in words: one instruction, one finding, or the pages under docs/."""
