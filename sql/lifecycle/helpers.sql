-- Macros for the scripts of lifecycle/, checks/ and nulls/.

CREATE OR REPLACE TEMP MACRO is_steady(day) AS day >= coalesce(getvariable('steady_from')::DATE, '-infinity');
CREATE OR REPLACE TEMP MACRO usual_cpus() AS
    getvariable('sockets') * getvariable('usual_cores') * getvariable('threads_per_core');
CREATE OR REPLACE TEMP MACRO is_loss(kind) AS kind IN ('core loss', 'suspected core loss');
CREATE OR REPLACE TEMP MACRO in_years(days) AS days / 365.25::DOUBLE;
CREATE OR REPLACE TEMP MACRO quotient(part, whole) AS part / nullif(whole, 0);

CREATE OR REPLACE TEMP MACRO cores_without(cores, others) AS
    list_filter(cores, lambda core: NOT list_contains(others, core));
-- A position that the collector missed is unobserved in the pattern, not silent.
CREATE OR REPLACE TEMP MACRO silent_among(cores, pattern) AS list_filter(cores, lambda core: pattern[core + 1] = '0');
-- An aggregate over lists of cores.
CREATE OR REPLACE TEMP MACRO united_cores(cores) AS list_sort(list_distinct(flatten(list(cores))));

-- An aggregate over bootstrap draws.
CREATE OR REPLACE TEMP MACRO percentile_limits(estimate, level) AS {
    'low': quantile_cont(estimate::DOUBLE, (1 - level) / 2), 'high': quantile_cont(estimate::DOUBLE, (1 + level) / 2)
};

-- Each *_figures relation has one column, `figures`: a map from names to numbers.
CREATE OR REPLACE TEMP MACRO with_limits(name, estimate, limits, scale := 1) AS MAP {
    name: (estimate * scale)::DOUBLE, name || '_low': limits.low * scale, name || '_high': limits.high * scale
};
CREATE OR REPLACE TEMP MACRO listed_figures(relations) AS TABLE
SELECT entry.key AS figure, entry.value AS value
FROM (SELECT unnest(map_entries(figures::MAP(VARCHAR, DOUBLE))) AS entry FROM query_table(relations))
WHERE isfinite(entry.value)
ORDER BY figure;
