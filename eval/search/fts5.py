"""The baseline of the search benchmarks: SQLite's FTS5 over windows of source files, ranked by its own BM25.

    fts5.py index DATABASE FOLDER
    fts5.py query DATABASE QUESTION    prints the ten best files as [{"path"}]
"""

import json
import pathlib
import re
import sqlite3
import sys

ENDINGS = ".c .go .h .java .js .py .rb .rs .ts".split()
LINES = 60
IDENTIFIER = re.compile(r"\w+", re.ASCII)
PIECE = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+", re.ASCII)


def words(text):
    """`parseURL` gives parse, url and parseurl."""
    for identifier in IDENTIFIER.findall(text):
        pieces = list(map(str.lower, PIECE.findall(identifier)))
        yield from pieces
        if pieces[1:]:
            yield "".join(pieces)


def windows(folder):
    sources = (it for it in folder.rglob("*") if it.suffix in ENDINGS and it.is_file() and not it.is_symlink())
    for source in sorted(sources):
        path = source.relative_to(folder)
        title = " ".join(words(f"{path.parent} {path.stem}"))
        lines = source.read_bytes().decode(errors="replace").splitlines()
        for first in range(0, len(lines), LINES):
            yield path.as_posix(), title, " ".join(words(" ".join(lines[first : first + LINES])))


def best_files(database, question):
    """A file ranks as its best window. Only the code is matched, though the title counts towards a window's length."""
    phrases = " OR ".join(map(json.dumps, dict.fromkeys(words(question))))
    best = []
    if phrases:
        for (path,) in database.execute("SELECT path FROM windows WHERE code MATCH ? ORDER BY rank, rowid", [phrases]):
            if len(best) < 10 and path not in best:
                best.append(path)
    return best


def main(verb, file, subject):
    with sqlite3.connect(file) as database:
        if verb == "query":
            json.dump([{"path": path} for path in best_files(database, subject)], sys.stdout)
        else:
            database.execute("CREATE VIRTUAL TABLE windows USING fts5(path UNINDEXED, title, code)")
            database.executemany("INSERT INTO windows VALUES (?, ?, ?)", windows(pathlib.Path(subject)))


if len(sys.argv) != 4 or sys.argv[1] not in ("index", "query"):
    sys.exit(__doc__)
main(*sys.argv[1:])
