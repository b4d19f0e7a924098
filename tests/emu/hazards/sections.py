from pathlib import Path


def sections(name):
    """A file's common head, and each of its kernels with that head, by heading."""
    head, *parts = (Path(__file__).parent / name).read_text(encoding="utf-8").split("\n== ")
    return head, {title: head + body for title, body in (part.split("\n", 1) for part in parts)}
