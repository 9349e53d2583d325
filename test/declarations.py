"""Checks what each script says that it reads against its SQL, as DuckDB's parser sees it.

    python test/declarations.py [--fix] [sql/FOLDER ...]

prints the faults. With --fix it first writes the `-- Reads:` lines and, if no folder is named,
the chart of the stages in docs/pipeline.md.
"""

import functools
import json
import re
import sys
import textwrap
from dataclasses import dataclass, field
from pathlib import Path

import duckdb

import duckdb_harvest
from duckdb_harvest import locations
from duckdb_harvest.stages import INGEST, READS, Stage, declared_reads, plan, scripts_read_by, suppliers

MANUAL = Path(__file__).resolve().parents[1] / "docs/pipeline.md"
SESSION = {"run_parameters", "default_parameters", "preset_variables"}
"""Relations that parameters.sql gives every script."""

# DuckDB gives the syntax tree of queries only, so these find the query within another statement.
CREATE = re.compile(
    r"CREATE (?:OR REPLACE )?(?P<temp>TEMP )?(?P<kind>TABLE|VIEW|MACRO) (?:IF NOT EXISTS )?(?P<name>[\w.]+)"
    r"\s*(?:\(.*?\))?(?:\s+AS\s+(?P<table>TABLE\s)?(?P<body>.*))?",
    re.S,
)
SET_VARIABLE = re.compile(r"SET VARIABLE (\w+) =(.*)", re.S)
COPY = re.compile(r"COPY (.*?)\sTO\s(?!.*\sTO\s[('$])", re.S)
CHANGE = re.compile(
    r"(?:INSERT(?: OR \w+)? INTO|DELETE FROM|UPDATE|MERGE INTO|TRUNCATE"
    r"|(?:ALTER|DROP) (?:TABLE|VIEW)(?: IF EXISTS)?)"
    r" ([\w.]+)(?: BY NAME)?(?:\s+((?:SELECT|WITH|FROM|VALUES)\b.*))?",
    re.S,
)


@dataclass
class Script:
    """What a script's SQL does."""

    path: str
    text: str
    makes: dict = field(default_factory=dict)
    """For each relation, whether it is TEMP."""
    changes: set = field(default_factory=set)
    relations: set = field(default_factory=set)
    names_as_text: set = field(default_factory=set)
    """Text given to table functions, which may name a relation."""
    macros: set = field(default_factory=set)
    calls: set = field(default_factory=set)
    sets: set = field(default_factory=set)
    variables: set = field(default_factory=set)
    unparsed: list = field(default_factory=list)

    def reads(self, known):
        return (self.relations | self.names_as_text & known) - self.makes.keys() - SESSION


@functools.cache
def connection():
    return duckdb_harvest.load(duckdb.connect(config={"allow_unsigned_extensions": True}))


def parse(path, text):
    script = Script(path, text)
    for statement in connection().extract_statements(re.sub(r"(?m)^\..*", "", text)):
        query = _query_of(script, re.sub(r"\A(\s|--.*)*", "", statement.query).rstrip("; \n"))
        if query:
            # A PIVOT that finds its own columns is two statements, and has no tree.
            query = re.sub(r"(?s)\APIVOT (\w+) ON .*", r"FROM \1", query)
            tree = json.loads(connection().execute("SELECT json_serialize_sql(?)", [query]).fetchall()[0][0])
            script.unparsed += [tree["error_message"]] if tree["error"] else []
            _walk(script, tree, frozenset(), False)
    return script


def _query_of(script, statement):
    if found := CREATE.fullmatch(statement):
        if found["kind"] != "MACRO":
            script.makes[_plain(found["name"])] = bool(found["temp"])
            return found["body"]
        script.macros.add(found["name"])
        return found["body"] if found["table"] else f"SELECT {found['body']}"
    if found := SET_VARIABLE.match(statement):
        script.sets.add(found[1])
        return f"SELECT {found[2]}"
    if found := COPY.match(statement):
        return f"FROM {found[1]}"
    if found := CHANGE.match(statement):
        script.changes.add(_plain(found[1]))
        return found[2]
    return statement if re.match(r"SELECT|FROM|WITH", statement) else None


def _plain(name):
    return re.sub(r"^(work|results|main)\.", "", name)


def _walk(script, node, ctes, is_argument):
    if isinstance(node, list):
        for child in node:
            _walk(script, child, ctes, is_argument)
    if not isinstance(node, dict):
        return
    kind = node.get("type")
    for cte in node.get("cte_map", {}).get("map", []):
        _walk(script, cte["value"], ctes, False)
        ctes |= {cte["key"]}
    if kind == "RECURSIVE_CTE_NODE":
        ctes |= {node["cte_name"]}
    elif kind == "BASE_TABLE":
        name = ".".join(node["qualified_name"]["path"])
        script.relations |= set() if name in ctes else {_plain(name)}
    elif kind == "VALUE_PARAMETER":
        script.variables.add(node["identifier"])
    elif kind == "VALUE_CONSTANT" and is_argument:
        script.names_as_text |= {node["literal"].get("text")} - ctes
    elif node.get("class") in ("FUNCTION", "WINDOW"):
        script.calls.add(node["function_name"])
        if node["function_name"] == "getvariable":
            script.variables.add(node["arguments"][0]["expression"].get("literal", {}).get("text"))
            return
    for key, child in node.items():
        # Named arguments are options, and stored() takes a folder's name.
        is_option = key == "expression" and node.get("name") not in (None, "", "source")
        inside = is_argument or kind == "TABLE_FUNCTION" and node["function"]["function_name"] != "stored"
        if key != "cte_map":
            _walk(script, child, ctes, inside and not is_option)


def parse_all(folder):
    paths = sorted(str(path.relative_to(folder)) for path in folder.rglob("*.sql"))
    return {path: parse(path, (folder / path).read_text()) for path in paths}


def needs_declaration(script):
    has_sql = script.makes or script.relations or script.changes or script.names_as_text
    return has_sql and script.path not in ("macros.sql", "parameters.sql")


def declaration_faults(scripts):
    known = {name for script in scripts.values() for name in script.makes}
    for path, script in scripts.items():
        yield from ((path, f"cannot be checked: {error}") for error in script.unparsed)
        yield from (
            (path, f"changes {name}, which it does not make") for name in script.changes - script.makes.keys()
        )
        declared, reads = declared_reads(script.text), script.reads(known)
        if declared is None and needs_declaration(script):
            yield path, f"lacks `{_declaration(reads)}`"
        elif declared is not None and set(declared) != reads:
            yield path, f"should say `{_declaration(reads)}`"
        elif declared is not None and not re.match(r"-- (?!Reads:)", script.text):
            yield path, "should begin by saying what one row is"


def scope_faults(scripts, order, parameters):
    """What the scripts in `order` hand on other than by a stored relation, or read before it is made.

    Only run.sql is a whole program. Any other may count on what a script outside it makes.
    """
    known = {name for script in scripts.values() for name in script.makes}
    is_part = order[-1] != "run.sql"
    given = known - {name for path in order for name in scripts[path].makes} if is_part else set()
    shared = parameters | scripts["macros.sql"].variables | {"tables", "database", "data"}
    setters = {name for path in order for name in scripts[path].sets} - shared
    makers = {}
    for script in (scripts[path] for path in order):
        for name in script.reads(known) - given:
            if name not in makers:
                yield script.path, f"reads {name} before any script has made it"
            elif makers[name].makes[name] and not makers[name].path.startswith("publish/"):
                yield script.path, f"reads {name}, which is TEMP in {makers[name].path}"
        for name in script.makes:
            if makers.setdefault(name, script) is not script:
                yield script.path, f"makes {name}, as {makers[name].path} does"
        for name in script.sets & parameters:
            yield script.path, f"changes the parameter {name}"
        for name in script.variables & setters - script.sets:
            yield script.path, f"takes the variable {name} from another script"


def macro_faults(scripts):
    shared = scripts["macros.sql"].macros
    private = {name: path for path, script in scripts.items() for name in script.macros - shared}
    for path, script in scripts.items():
        for name in script.calls & private.keys() - script.macros:
            yield path, f"calls {name} of {private[name]}; move it to macros.sql"
        for name in script.macros & shared if path != "macros.sql" else ():
            yield path, f"replaces {name} of macros.sql"


@functools.cache
def undocumented_functions():
    query = """
        SELECT function_name FROM duckdb_functions() GROUP BY ALL
        HAVING NOT bool_and(coalesce(description, '') <> '' AND len(examples) > 0)
    """
    with duckdb.connect() as bare:
        duckdbs = {name for (name,) in bare.sql("SELECT function_name FROM duckdb_functions()").fetchall()}
    return {name for (name,) in connection().sql(query).fetchall()} - duckdbs


def function_faults(scripts):
    for path, script in scripts.items():
        # SQL that is built as text has no syntax tree.
        for name in script.calls & undocumented_functions() | set(re.findall(r"\b_harvest_\w+", script.text)):
            yield path, f"calls {name}, which has no description and example"


def faults(folder):
    scripts = parse_all(folder)
    declaring = scripts_read_by("parameters.sql", folder)
    parameters = {name for path in declaring for name in scripts[path].sets}
    found = {*declaration_faults(scripts), *macro_faults(scripts), *function_faults(scripts)}
    for runner in (path for path in scripts if Path(path).name == "run.sql"):
        found.update(scope_faults(scripts, scripts_read_by(runner, folder), parameters))
    return [f"sql/{path}: {fault}" for path, fault in sorted(found)]


def diagram():
    """The stages as a Mermaid chart. An arrow that a longer path implies is left out."""
    every = [step for step in plan(locations.scripts()) if isinstance(step, Stage)]
    ancestors, lines = {}, ["flowchart TD", f"    {INGEST} --> {every[0].name}"]
    for place, stage in enumerate(every):
        direct = [supplier.name for supplier in suppliers(stage, every[:place])]
        implied = {name for supplier in direct for name in ancestors[supplier]}
        ancestors[stage.name] = implied | set(direct)
        if direct:
            lines.append(f"    {' & '.join(name for name in direct if name not in implied)} --> {stage.name}")
    return "```mermaid\n" + "\n".join(lines) + "\n```"


def _declaration(reads):
    return f"-- Reads: {', '.join(sorted(reads)) or 'nothing'}"


def _fixed(script, known):
    line = textwrap.fill(_declaration(script.reads(known)), 120, subsequent_indent="--   ") + "\n"
    if READS.search(script.text):
        return READS.sub(line, script.text, count=1)
    return re.sub(r"\A(--.*\n)*", lambda comment: comment[0] + line, script.text)


def main(arguments):
    folders = tuple(re.sub(r"^sql/?", "", name) for name in arguments if name != "--fix") or ("",)
    if "--fix" in arguments:
        scripts = parse_all(locations.scripts())
        known = {name for script in scripts.values() for name in script.makes}
        for path, script in scripts.items():
            if path.startswith(folders) and (needs_declaration(script) or READS.search(script.text)):
                script.text = _fixed(script, known)
                Path(locations.scripts() / path).write_text(script.text)
        if folders == ("",):
            MANUAL.write_text(re.sub(r"(?s)```mermaid.*?```", diagram(), MANUAL.read_text()))
    found = [fault for fault in faults(locations.scripts()) if fault.removeprefix("sql/").startswith(folders)]
    sys.exit("\n".join(found) or 0)


if __name__ == "__main__":
    main(sys.argv[1:])
