"""Every public function, called as in its example but with one argument spoilt. See docs/errors.md."""

import copy
import re
import threading

import duckdb
import pytest

import reference

PUBLIC = reference.public_functions()
INTERNAL = re.compile(r'(?<![\w/-])_harvest_|"system"|panicked|INTERNAL')
EXTREMES = ["NULL", "0", "-1", "4000000000", "9223372036854775807", "'nan'::DOUBLE", "''", "[]", "[1e18]"]
PATIENCE_SECONDS = 0.3


class Call:
    """The last call of a function in its example. The statements before it have been run."""

    def __init__(self, con, name):
        self.con, self.name = con, name
        *earlier, statement = (each.query for each in con.extract_statements(PUBLIC[name][2][0]))
        for query in earlier:
            con.execute(query)
        opening = statement.rindex(f"{name}(") + len(name) + 1
        self.before, (given, self.after) = statement[:opening], split_arguments(statement[opening:])
        [(self.parameters,)] = con.execute(
            "SELECT parameters FROM duckdb_functions() WHERE function_name = ?", [name]
        ).fetchall()
        self.arguments = {}
        for parameter, text in zip(self.parameters, given, strict=False):
            named = re.fullmatch(r"(\w+) := (.*)", text, re.DOTALL)
            self.arguments.update([named.groups() if named else (parameter, text)])

    def run(self, **changed):
        arguments = ", ".join(f'"{name}" := {text}' for name, text in (self.arguments | changed).items())
        self.con.execute(f"{self.before}{arguments}{self.after}").fetchmany()

    def error(self, **changed):
        """The message, if any. A slow call, such as one for billions of draws, is interrupted."""
        timer = threading.Timer(PATIENCE_SECONDS, self.con.interrupt)
        timer.start()
        try:
            self.run(**changed)
        except duckdb.Error as error:
            return str(error)
        finally:
            timer.cancel()
            timer.join()
        return ""


def split_arguments(text):
    """The arguments with which `text` starts, and the rest from the closing bracket on."""
    arguments, start, depth = [], 0, 0
    for token in re.finditer(r"'[^']*'|[][(){},]", text):
        depth += (token[0] in "([{") - (token[0] in ")]}")
        if depth < 0 or (depth, token[0]) == (0, ","):
            arguments.append(text[start : token.start()].strip())
            start = token.end()
        if depth < 0:
            return list(filter(None, arguments)), text[token.start() :]
    raise AssertionError(f"no closing bracket in {text}")


def beside_a_column(call):
    call = copy.copy(call)
    call.before, call.after = f"FROM (SELECT 1) AS left_table(a_column), {call.name}(", ")"
    return call


@pytest.mark.parametrize("name", PUBLIC)
def test_no_argument_harms_the_host_or_shows_an_internal_name(con, scratch, monkeypatch, name):
    monkeypatch.chdir(scratch)
    con.execute("SET memory_limit = '500MB'")
    call = Call(con, name)
    with pytest.raises(duckdb.Error, match=name) as misspelt:
        call.run(mispelt="1")
    errors = {"misspelt": str(misspelt.value)}
    for parameter in call.parameters:
        for value in [*EXTREMES, "unquoted"]:
            errors[f"{parameter} := {value}"] = call.error(**{parameter: value})
        if PUBLIC[name][0].startswith("table"):
            value = f"if(a_column = 1, {call.arguments.get(parameter, 'NULL')}, NULL)"
            errors[f"{parameter} from a column"] = beside_a_column(call).error(**{parameter: value})
    shown = [f"{case}: {error}" for case, error in errors.items() if INTERNAL.search(error)]
    assert not shown, "\n".join(shown)
    # The example still runs, so the database has not been invalidated.
    call.run()
