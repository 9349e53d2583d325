"""`harvest diff`: what differs between two results, A and B."""

import dataclasses
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from duckdb_harvest import results
from duckdb_harvest.results import Connection

# Where the input lay says nothing about the method.
PLACES = ["data", "tables", "out"]


@dataclasses.dataclass(frozen=True)
class Comparison:
    a: Connection
    b: Connection
    digits: int
    """Floating-point values are equal if they round to the same number of this many significant digits."""

    def differences(self) -> dict[str, list[str]]:
        """The lines under each heading. Empty if the results agree."""
        sections = {
            "Parameters": self._changes(_parameters),
            "Tables": list(self._tables()),
            "Figures": self._changes(results.named_figures),
            "Claims": self._changes(_claims),
        }
        return {heading: lines for heading, lines in sections.items() if lines}

    def circumstances(self) -> list[str]:
        """Differing versions and paths, and stale stages. They alone do not make results differ."""
        stale = {side: results.staleness(con) for side, con in [("A", self.a), ("B", self.b)]}
        return [*self._changes(_circumstances), *(f"{side}: {note}" for side, note in stale.items() if note)]

    def _changes(self, read: Callable[[Connection], Mapping[str, Any]]) -> list[str]:
        before, after = read(self.a), read(self.b)
        values = {
            name: (self._text(before.get(name)), self._text(after.get(name))) for name in {**before, **after}
        }
        return [f"{name}: {old} -> {new}" for name, (old, new) in values.items() if old != new]

    def _text(self, value: object) -> str:
        if isinstance(value, float):
            return f"{value + 0:.{self.digits}g}"  # The sum turns -0 into 0.
        return "(none)" if value is None else str(value)

    def _tables(self) -> Iterator[str]:
        in_a, in_b = results.tables(self.a), results.tables(self.b)
        for table in {**in_a, **in_b}:
            if table not in in_a or table not in in_b:
                yield f"{table}: only in {'A' if table in in_a else 'B'}"
            elif table != "provenance" and (notes := list(self._table(table, in_a[table], in_b[table]))):
                yield f"{table}: {'; '.join(notes)}"

    def _table(self, table: str, in_a: Mapping[str, str], in_b: Mapping[str, str]) -> Iterator[str]:
        for side, own, other in [("A", in_a, in_b), ("B", in_b, in_a)]:
            if extra := [column for column in own if column not in other]:
                yield f"only {side} has {', '.join(extra)}"
        shared = [column for column in in_a if column in in_b]
        yield from (
            f"{name} was {in_a[name]} and is {in_b[name]}" for name in shared if in_a[name] != in_b[name]
        )

        def rows(columns: Sequence[str]) -> tuple[Counter[int], Counter[int]]:
            return self._rows(self.a, table, columns, in_a), self._rows(self.b, table, columns, in_b)

        before, after = rows(shared)
        if before == after:
            return
        gone, come = (before - after).total(), (after - before).total()
        if gone != come:
            yield f"{before.total():,} -> {after.total():,} rows, {gone:,} only in A and {come:,} only in B"
            return
        # Rows have no key to pair them by. So a column agrees if it does so jointly with the earlier ones.
        agreeing: list[str] = []
        for column in shared:
            old, new = rows([*agreeing, column])
            if old == new:
                agreeing.append(column)
        differing = ", ".join(column for column in shared if column not in agreeing)
        yield f"{gone:,} of {before.total():,} rows changed, in {differing}"

    def _rows(
        self, con: Connection, table: str, columns: Sequence[str], types: Mapping[str, str]
    ) -> Counter[int]:
        """How often each row occurs, by its hash."""
        cells = [
            f"printf('%.{self.digits}g', {_quoted(name)} + 0)"
            if types[name] in ("DOUBLE", "FLOAT")
            else _quoted(name)
            for name in columns
        ]
        source = ".".join(map(_quoted, table.split(".", 1)))
        query = f"SELECT hash(row({', '.join(cells) or 0})::VARCHAR), count(*) FROM {source} GROUP BY 1"
        return Counter(dict(con.execute(query).fetchall()))


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _parameters(con: Connection) -> dict[str, str]:
    query = "SELECT name, value FROM provenance WHERE kind = 'parameter' AND name NOT IN ? ORDER BY name"
    return dict(con.execute(query, [PLACES]).fetchall())


def _circumstances(con: Connection) -> dict[str, str]:
    query = "SELECT name, value FROM provenance WHERE kind IN ('format', 'software') OR name = 'data'"
    return dict(sorted(con.execute(query).fetchall()))


def _claims(con: Connection) -> dict[str, float]:
    has_claims = "claims" in results.tables(con)
    return dict(con.execute("SELECT claim, computed FROM claims").fetchall()) if has_claims else {}
