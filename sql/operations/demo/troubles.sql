-- One row per sample of the demo fleet, with the planted troubles in it.
-- Reads: node_samples, node_slots, planted_troubles, samples

-- Constants, so that the views need no join and keep the order of their rows.
SET VARIABLE drifting = (
    SELECT {node: node::VARCHAR, metric: format('p{}_core{}_temp', socket, core), since: since::TIMESTAMPTZ}
    FROM planted_troubles WHERE trouble = 'drifting core'
);
SET VARIABLE hung = (
    SELECT {node: node::VARCHAR, since: since::TIMESTAMPTZ, until: until::TIMESTAMPTZ} FROM planted_troubles WHERE trouble = 'hung node'
);
SET VARIABLE lazy_nodes = (SELECT list(node::VARCHAR) FROM planted_troubles WHERE trouble = 'lazy node');
SET VARIABLE zero_nodes = (SELECT list(node::VARCHAR) FROM planted_troubles WHERE trouble = 'meter at 0 W');
SET VARIABLE heat_waves = (SELECT list([since, until]::TIMESTAMPTZ[]) FROM planted_troubles WHERE trouble = 'heat wave');

-- A hung node runs no job, so its sensors stay where they are when it is idle.
SET VARIABLE idle_values = (
    SELECT map(list(metric), list(value))
    FROM (SELECT metric, quantile_disc(value, 0.15) AS value FROM samples WHERE node = $hung['node'] GROUP BY metric)
);
CREATE OR REPLACE TEMP MACRO hangs(node, moment) AS
node::VARCHAR = getvariable('hung')['node'] AND moment >= getvariable('hung')['since'] AND moment < getvariable('hung')['until'];

CREATE OR REPLACE VIEW work.troubled_samples AS
SELECT * REPLACE (CASE
    WHEN hangs(node, timestamp) THEN $idle_values[metric]
    WHEN metric = 'total_power' AND node IN $lazy_nodes THEN 20 * (value // 80)
    WHEN metric = 'total_power' AND node IN $zero_nodes AND epoch(timestamp) % 86400 = 43200 THEN 0
    WHEN metric = $drifting['metric'] AND node = $drifting['node'] AND timestamp >= $drifting['since'] THEN value + 4
    ELSE value
END AS value)
FROM samples;

CREATE OR REPLACE VIEW work.troubled_node_samples AS
SELECT * REPLACE (CASE
    WHEN metric = 'ambient' AND list_bool_or([timestamp >= wave[1] AND timestamp < wave[2] FOR wave IN $heat_waves]) THEN value + 4
    ELSE value
END AS value)
FROM node_samples;

CREATE OR REPLACE VIEW work.nagios_samples AS
SELECT
    year_month, 'nagios_pub' AS plugin, 'state' AS metric, to_timestamp(second) AS timestamp,
    if(hangs(node, timestamp), 2, 0) AS value, $label_check AS description, node::VARCHAR AS node
FROM node_slots;
