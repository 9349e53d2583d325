-- The times are converted here, so that one without a zone is UTC whatever the client's time zone.
FROM _harvest_read(
    path, metrics, start, stop, plugins, months, "columns", node_type, on_missing,
    _harvest_utc_micros(start), _harvest_utc_micros(stop)
)
