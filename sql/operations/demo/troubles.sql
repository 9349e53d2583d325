-- The demo fleet's telemetry, with troubles planted in it.

-- How far through the record a moment is, from 0 to 1.
CREATE OR REPLACE TEMP MACRO elapsed(second) AS (second - epoch(getvariable('demo_start'))) / 86400 / getvariable('demo_days');

-- Node 4 hangs: it runs no job, and Nagios notices.
CREATE OR REPLACE TEMP MACRO hangs(node, second) AS node = 4 AND elapsed(second) BETWEEN 0.87 AND 0.95;

ALTER VIEW node_slots RENAME TO healthy_slots;
CREATE TEMP VIEW node_slots AS SELECT * REPLACE (if(hangs(node, second), 0, load) AS load) FROM healthy_slots;

-- Nodes 5 and 6 are lazy. Node 9's meter reads 0 W each noon. The first core of node 2 runs hot from midway.
SET VARIABLE hot_metric = (SELECT 'p0_core' || min(active_cores[1]) || '_temp' FROM planted_days WHERE node = 2 AND socket = 0);
CREATE OR REPLACE TEMP VIEW troubled_samples AS
SELECT * REPLACE (CASE
    WHEN metric = 'total_power' AND node IN ('5', '6') THEN 20 * (value // 80)
    WHEN metric = 'total_power' AND node = '9' AND epoch(timestamp) % 86400 = 43200 THEN 0
    WHEN metric = $hot_metric AND node = '2' AND elapsed(epoch(timestamp)) >= 0.5 THEN value + 20
    ELSE value
END AS value)
FROM samples;

-- The room has two heat waves, one in the training period and one after it.
CREATE OR REPLACE TEMP VIEW troubled_node_samples AS
SELECT * REPLACE (CASE
    WHEN metric = 'ambient' AND elapsed(epoch(timestamp)) % 0.5 BETWEEN 0.35 AND 0.449 THEN value + 4
    ELSE value
END AS value)
FROM node_samples;

CREATE OR REPLACE TEMP VIEW nagios_samples AS
SELECT
    year_month, 'nagios_pub' AS plugin, 'state' AS metric, to_timestamp(second) AS timestamp,
    if(hangs(node, second), 2, 0) AS value, $label_check AS description, node::VARCHAR AS node
FROM node_slots;
