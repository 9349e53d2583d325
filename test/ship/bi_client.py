"""A BI tool's side of test_bi.py. It runs in build/venv-bi: DuckDB 1.4, and no harvest.

Each line of input names a method of `Client` and its arguments, and is answered by a line of JSON.
"""

import json
import sys
import warnings

import duckdb
import sqlalchemy


class Client:
    def __init__(self, database):
        self.database = database
        # As Superset connects: read-only, with its user agent, and a new connection for each request.
        self.engine = sqlalchemy.create_engine(
            f"duckdb:///{database}",
            connect_args={"read_only": True, "config": {"custom_user_agent": "apache-superset"}},
            poolclass=sqlalchemy.pool.NullPool,
        )
        self.held = None

    def duckdb(self, sql):
        with duckdb.connect(self.database, read_only=True) as con:
            return con.execute(sql).fetchall()

    def sqlalchemy(self, sql):
        with self.engine.connect() as connection:
            return [list(row) for row in connection.exec_driver_sql(sql)]

    def reflect(self):
        """What Superset asks when a dataset is added, and its preview of each table."""
        inspector, tables = sqlalchemy.inspect(self.engine), {}
        # Lists have no SQLAlchemy type. The test knows which columns may be lists.
        warnings.filterwarnings("ignore", "Did not recognize type 'list'")
        with self.engine.connect() as connection:
            for schema, name in [
                (each, name) for each in ("main", "fleet") for name in inspector.get_table_names(each)
            ]:
                columns = inspector.get_columns(name, schema)
                table = sqlalchemy.table(
                    name, *(sqlalchemy.column(column["name"]) for column in columns), schema=schema
                )
                tables[f"{schema}.{name}".removeprefix("main.")] = {
                    "comment": inspector.get_table_comment(name, schema)["text"],
                    "columns": {
                        column["name"]: [str(column["type"]), column["comment"]] for column in columns
                    },
                    "preview": len(connection.execute(sqlalchemy.select(table).limit(100)).fetchall()),
                }
        return tables

    def hold(self, sql):
        """Query through one connection that stays open, as a pool's does."""
        self.held = self.held or self.engine.connect()
        return [list(row) for row in self.held.exec_driver_sql(sql)]

    def release(self):
        self.held.close()
        self.held = None


if __name__ == "__main__":
    client = Client(sys.argv[1])
    for line in sys.stdin:
        method, *arguments = json.loads(line)
        print(json.dumps(getattr(client, method)(*arguments), default=str), flush=True)
