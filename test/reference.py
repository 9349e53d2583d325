"""Renders docs/functions.md from what the loaded extension says about itself."""

import json
import re
import textwrap

import duckdb

import duckdb_harvest

HEAD = """\
# Function reference

Generated from `duckdb_functions()` by `make reference`. To change it, edit the function's `Signature`.

A `path` is a root folder, a month folder, a tar, a glob or a list of these. A `source` is the quoted name
of a table, view, CTE or dataframe, or a file path or glob. Arguments shown with `:=` are optional, and the
defaults describe Marconi100. The examples read an archive under `exadata/`, and the result columns are
those of the example: `node`, for one, keeps the type that it came with.
"""
WIDTH = 105
MORE_THAN_ANY_FUNCTION_TAKES = ", ".join(["NULL"] * 64)


def public_functions():
    """{name: (function_type, description, examples)} of what LOAD adds, but for the internal functions."""
    query = "SELECT function_name, function_type, description, examples FROM duckdb_functions() ORDER BY ALL"
    with duckdb.connect(config={"allow_unsigned_extensions": True}) as con:
        built_in = {name for name, *_ in con.sql(query).fetchall()}
        rows = duckdb_harvest.load(con).sql(query).fetchall()
    return {name: tuple(rest) for name, *rest in rows if name not in built_in and not name.startswith("_")}


def render(con):
    """The page. The working directory must hold the files that the examples name."""
    functions = public_functions()
    # The four unprefixed functions are the core of the method, and come first.
    names = sorted(
        functions, key=lambda name: (name.startswith("harvest_") and name != "harvest_presence", name)
    )
    index = [f"| [`{name}`](#{name}) | {_first_clause(functions[name][1])} |" for name in names]
    sections = [_section(con.cursor(), name, *functions[name]) for name in names]
    return "\n".join([HEAD, "| Function | Gives |", "|---|---|", *index, "", *sections])


def _first_clause(description):
    return _as_markdown(re.split(r"\.(?: [A-Za-z]|$)", description)[0])


def _as_markdown(text):
    return re.sub(r"([*<|])", r"\\\1", text)


def _section(con, name, kind, description, examples):
    parts = [
        f"## {name}",
        f"```text\n{signature(con, name)}\n```",
        textwrap.fill(_as_markdown(description), WIDTH),
    ]
    if kind.startswith("table"):
        columns = [f"| `{column}` | {type_} |" for column, type_, *_ in _describe(con, name, examples[0])]
        parts.append("\n".join(["| Column | Type |", "|---|---|", *columns]))
    parts += [f"```sql\n{_wrapped(example)};\n```" for example in examples]
    return "\n\n".join(parts) + "\n"


def _wrapped(sql):
    """Break long lines at spaces outside quotes."""
    protected = re.sub(r"'[^']*'| := ", lambda text: text[0].replace(" ", "\0"), sql.rstrip("; "))
    lines = "\n".join(
        textwrap.fill(line, WIDTH, subsequent_indent="    ", break_long_words=False, break_on_hyphens=False)
        for line in protected.replace("; ", ";\n").split("\n")
    )
    return lines.replace("\0", " ")


def signature(con, name):
    """duckdb_functions() has no defaults, but the binder lists them when a call does not fit."""
    for clause in ("FROM", "SELECT"):
        try:
            con.execute(f"{clause} {name}({MORE_THAN_ANY_FUNCTION_TAKES})")
        except duckdb.Error as error:
            if candidate := re.search(rf"^\t({name}\(.*)", str(error), re.MULTILINE):
                text = candidate[1].replace(" ANY", "").replace(":= '[]'", ":= []")
                text = re.sub(r"CAST\('([tf])' AS BOOLEAN\)", lambda flag: str(flag[1] == "t").lower(), text)
                return _wrapped(re.sub(r"CAST\(([^()]*) AS [\w\[\]\"]+\)", r"\1", text))
    raise AssertionError(f"the binder lists no candidate for {name}")


def _describe(con, name, example):
    """The columns of the example's call, whatever the rest of its query makes of them."""
    for statement in con.extract_statements(example):
        tree = _parse(con, statement.query)
        if (call := _find_call(tree, name)) is None:
            con.execute(statement.query.replace("CREATE TABLE", "CREATE TEMP TABLE"))
            continue
        bare = _parse(con, "FROM placeholder")
        bare["statements"][0]["node"] |= {
            "from_table": call,
            "cte_map": tree["statements"][0]["node"]["cte_map"],
        }
        (query,) = con.execute("SELECT json_deserialize_sql(?::JSON)", [json.dumps(bare)]).fetchone()
        return con.execute(f"DESCRIBE {query}").fetchall()
    raise AssertionError(f"no query of the example of {name} calls it")


def _parse(con, sql):
    return json.loads(con.execute("SELECT json_serialize_sql(?::VARCHAR)", [sql]).fetchone()[0])


def _find_call(tree, name):
    if isinstance(tree, dict):
        if tree.get("type") == "TABLE_FUNCTION" and tree["function"]["function_name"] == name:
            return tree
        tree = list(tree.values())
    branches = tree if isinstance(tree, list) else []
    return next(filter(None, (_find_call(branch, name) for branch in branches)), None)
