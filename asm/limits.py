"""How much the assembler accepts. Past a limit it refuses at once."""

FILE_BYTES = 16 << 20
FILE_LINES = 300_000
LINE_LENGTH = 8192
EXPRESSION_DEPTH = 128
EXPRESSION_SIZE = 2048
"""Numbers, names and operators in one expression, after substitution."""
NESTING = 64
"""Macro calls and includes within each other; also `.if` and `.rept` blocks within one file."""
REPEATS = 100_000
STATEMENTS = 200_000
EXPANDED_LINES = 300_000
"""Lines and repetitions that expansion may pass through, so that loops that emit nothing end too."""
EXPANDED_SIZE = 5_000_000
"""The sizes of all expressions on those lines together."""
TEMPORARIES = 4096
BUFFERS = 4096
ERRORS = 50
