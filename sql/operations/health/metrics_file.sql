-- The Prometheus text format, for node_exporter's textfile collector.
-- Reads: sdc_events
CREATE OR REPLACE TEMP MACRO label(value) AS
'"' || coalesce(value::VARCHAR, 'unknown').replace('\', '\\').replace('"', '\"').replace(chr(10), '\n') || '"';

COPY (
    WITH samples AS (
        SELECT format(
            E'sdc_corruption_total{{node={},socket={},core={},die={}}} {}\n',
            label(node_id), label(socket), label(core), label(die_id), count(*)
        ) AS sample
        FROM sdc_events
        GROUP BY node_id, socket, core, die_id
    )
    SELECT encode(concat(
        E'# harvest metrics, format 1\n',
        E'# HELP sdc_corruption_total Detections of silent data corruption, by physical core.\n',
        E'# TYPE sdc_corruption_total counter\n',
        string_agg(sample, '' ORDER BY sample)
    ))
    FROM samples
) TO ($files || '/sdc.prom') (FORMAT blob);
