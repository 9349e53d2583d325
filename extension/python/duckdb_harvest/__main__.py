from duckdb_harvest.cli import main

raise SystemExit(main())
