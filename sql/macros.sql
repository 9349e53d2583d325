-- The macros that more than one script uses. parameters.sql reads this file, so every session has them.

-- Variables and files

-- Variables that say where things are, and so are no parameters of the method.
CREATE OR REPLACE TEMP MACRO is_location(name) AS name IN ('data', 'tables', 'database', 'out');
-- DuckDB must know these before it plans a query on the count tables, so inputs/ keeps them in variables.
CREATE OR REPLACE TEMP MACRO is_input_constant(name) AS name IN ('input_files', 'some_node', 'shared_days');

-- A row of duckdb_variables() as the statement that sets it.
CREATE OR REPLACE TEMP MACRO set_statement(name, value, type) AS format(
    'SET VARIABLE "{}" = {}{};', replace(name, '"', '""'),
    if(value = 'NULL', value, '''' || replace(value, '''', '''''') || ''''), if(type = '"NULL"', '', '::' || type)
);
CREATE OR REPLACE TEMP MACRO escape_glob(path) AS regexp_replace(path, '([*?\[])', '[\1]', 'g');
CREATE OR REPLACE TEMP MACRO beside_database(suffix) AS regexp_replace(getvariable('database'), '\.duckdb$', '') || suffix;

-- True, or an error that names the columns that a table or file lacks.
CREATE OR REPLACE TEMP MACRO require_columns(label, source, needed, remedy) AS (
    SELECT CASE WHEN list_has_all(names, needed) THEN true ELSE error(format(
        '{} has no column {} (it has {}); {}',
        label, array_to_string([name FOR name IN needed IF name NOT IN names], ', '), array_to_string(names, ', '), remedy
    )) END
    FROM (SELECT list(lower(column_name)) AS names FROM (DESCRIBE FROM harvest_table(source)))
);

-- The text of a warning about data that do not fit parameters which the user chose. If they are defaults, an error.
CREATE OR REPLACE TEMP MACRO warn_or_stop(is_chosen, problem) AS CASE
    WHEN getvariable('on_misfit') NOT IN ('error', 'warn') THEN error('harvest: on_misfit must be error or warn')
    WHEN is_chosen OR getvariable('on_misfit') = 'warn' THEN 'Warning: ' || problem
    ELSE error('harvest: ' || problem || chr(10) || 'If the defaults are right and the data are damaged, set on_misfit to warn.')
END;

-- Count tables

-- The time slots of a day, for the steps that need them before the cadence is measured. An archive has one every 20 s.
CREATE OR REPLACE TEMP MACRO slots_per_day() AS
    coalesce(TRY_CAST(getvariable('samples_per_day') AS BIGINT), getvariable('measured_samples_per_day'), 4320);

-- Where a table of the month that is being derived goes. The files are named as the study's are.
CREATE OR REPLACE TEMP MACRO month_file(stem) AS format('{}/{}_{}.parquet', getvariable('tables'), stem, getvariable('month'));
-- Whether a month is among $thermal_months.
CREATE OR REPLACE TEMP MACRO thermal_wanted(label) AS
    len([pattern FOR pattern IN getvariable('thermal_months')::VARCHAR[] IF label GLOB pattern]) > 0;

-- The first day of a month that is labelled YY-MM or YYYY-MM.
CREATE OR REPLACE TEMP MACRO month_start(label) AS
    try_strptime(CASE WHEN length(label) = 5 THEN '20' || label ELSE label END, '%Y-%m')::DATE;
CREATE OR REPLACE TEMP MACRO utc_day(moment) AS harvest_timestamp(moment)::DATE;

-- One row per file of the count tables under `tables`.
CREATE OR REPLACE TEMP MACRO count_table_files(tables) AS TABLE
SELECT parse_path(file)[-2] AS folder, file
FROM glob(escape_glob(tables) || '/*/*')
WHERE folder IN ('daily', 'os_all', 'cov_all', 'power_all', 'thermal', 'configured_cpus', 'months')
    AND regexp_matches(parse_filename(file), '(?i)^[^._].*\.(parquet|parq|pq|[ct]sv(\.gz|\.zst)?)$');

-- The rows of one folder of the count tables, from Parquet or CSV, or none if it is absent.
CREATE OR REPLACE TEMP MACRO stored(folder) AS TABLE
FROM query(CASE
    WHEN getvariable('input_files')[folder] IS NULL THEN 'SELECT NULL AS node WHERE false'
    ELSE format('FROM harvest_table(getvariable(''input_files'')[''{}''])', folder)
END);

-- Every table gives its nodes the type that they have in daily/, so that they join.
CREATE OR REPLACE TEMP MACRO as_node(node) AS cast_to_type(node, getvariable('some_node'));

-- Whether two months both hold part of this day. See inputs/shared_days.sql.
CREATE OR REPLACE TEMP MACRO is_shared(day) AS
    getvariable('shared_days') IS NOT NULL AND list_contains(getvariable('shared_days'), day);
CREATE OR REPLACE TEMP MACRO pooled_mean(mean, n) AS sum(mean * n) / sum(n);

-- Days and cores

-- Whether a day comes after the fleet's commissioning.
CREATE OR REPLACE TEMP MACRO is_steady(day) AS day >= coalesce(getvariable('steady_from')::DATE, '-infinity');
CREATE OR REPLACE TEMP MACRO is_loss(kind) AS kind IN ('core loss', 'suspected core loss');

-- A pattern has one character per core position: 1 active, 0 silent, ? unobserved. These two take microseconds,
-- so apply them to stays or to a few days, not to every socket-day.
CREATE OR REPLACE TEMP MACRO active_cores(pattern) AS [k::INTEGER FOR k IN range(len(pattern)) IF pattern[k + 1] = '1'];
-- The groups of `width` positions that are wholly silent: cores for a width of 1, slices for $slice_cores.
CREATE OR REPLACE TEMP MACRO disabled_groups(pattern, width) AS [
    k::INTEGER FOR k IN range(len(pattern) // width::INTEGER)
    IF substr(pattern, k * width::INTEGER + 1, width::INTEGER) = repeat('0', width::INTEGER)
];
CREATE OR REPLACE TEMP MACRO cores_without(cores, others) AS list_filter(cores, lambda core: NOT list_contains(others, core));
-- Those of `cores` that are silent in `pattern`. A position that the collector missed is unobserved, not silent.
CREATE OR REPLACE TEMP MACRO silent_among(cores, pattern) AS list_filter(cores, lambda core: pattern[core + 1] = '0');
-- An aggregate: the union of lists of cores, ascending.
CREATE OR REPLACE TEMP MACRO united_cores(cores) AS list_sort(list_distinct(flatten(list(cores))));

-- One row per row of `intervals` (node, day_before, day_after): whether the node booted after the first day and by
-- the second, going by `boots` (see checks/boot_days.sql). by_flag asks whether the reported boot time changed, and
-- by_epoch whether a reported boot time falls in the interval. Either is NULL where the record cannot tell.
CREATE OR REPLACE TEMP MACRO reboots_between(intervals, boots) AS TABLE
WITH window_days AS (
    SELECT node, day_before, day_after, day_after - unnest(range(day_after - day_before))::INTEGER AS day
    FROM query_table(intervals)
),
boot_dates AS (
    SELECT DISTINCT node, DATE '1970-01-01' + TRY_CAST(floor(boot / 86400) AS INTEGER) AS day, true AS booted
    FROM (SELECT node, unnest([boot_min, boot_max]) AS boot FROM query_table(boots))
),
windows AS (
    SELECT node, day_before, day_after, bool_or(flagged) AS by_flag, CASE
        WHEN bool_or(booted) THEN true
        WHEN bool_or(day = day_after AND boot_n >= getvariable('boot_samples') AND boot_max < epoch(day_before + 1)) THEN false
    END AS by_epoch
    FROM window_days LEFT JOIN query_table(boots) USING (node, day) LEFT JOIN boot_dates USING (node, day)
    GROUP BY node, day_before, day_after
)
FROM windows WHERE by_epoch IS NOT NULL
UNION ALL
-- A later day may still show a boot from before the interval. That join is slow, so only these rows take it.
SELECT undecided.* REPLACE (if(later.boot_min < epoch(day_before + 1), false, NULL) AS by_epoch)
FROM (FROM windows WHERE by_epoch IS NULL) AS undecided
ASOF LEFT JOIN query_table(boots) AS later ON later.node = undecided.node AND later.day > day_after;

-- Figures

CREATE OR REPLACE TEMP MACRO in_years(days) AS days / 365.25::DOUBLE;
CREATE OR REPLACE TEMP MACRO quotient(part, whole) AS part / nullif(whole, 0);

-- An aggregate over bootstrap draws.
CREATE OR REPLACE TEMP MACRO percentile_limits(estimate, level) AS {
    'low': quantile_cont(estimate::DOUBLE, (1 - level) / 2), 'high': quantile_cont(estimate::DOUBLE, (1 + level) / 2)
};

-- Each working table named *_figures has one column, `figures`: a map from names to numbers.
CREATE OR REPLACE TEMP MACRO with_limits(name, estimate, limits, scale := 1) AS MAP {
    name: (estimate * scale)::DOUBLE, name || '_low': limits.low * scale, name || '_high': limits.high * scale
};
CREATE OR REPLACE TEMP MACRO listed_figures(relations) AS TABLE
SELECT entry.key AS figure, entry.value AS value
FROM (SELECT unnest(map_entries(figures::MAP(VARCHAR, DOUBLE))) AS entry FROM query_table(relations))
WHERE isfinite(entry.value)
ORDER BY figure;

-- The demos

-- Uniform on (0, 1) and fixed by the seed and the key, so that no thread count changes it.
CREATE OR REPLACE TEMP MACRO chance(key) AS ((hash(hash(getvariable('seed'), key)) >> 11) + 0.5::DOUBLE) / 2 ** 53;

-- Lots and the study

CREATE OR REPLACE TEMP MACRO die_slice_count() AS ceil(getvariable('cores') / getvariable('slice_cores'))::INTEGER;
CREATE OR REPLACE TEMP MACRO adjacent_pairs(slices) AS
    len(list_filter(slices, lambda slice: list_contains(slices, slice + 1)));

-- An aggregate over draws. The data count as one of them, so the p-value is never zero.
CREATE OR REPLACE TEMP MACRO monte_carlo_p(as_extreme) AS (1 + count_if(as_extreme)) / (1 + count(as_extreme));

-- Rounding depends on the order of the terms, which would otherwise depend on the threads.
CREATE OR REPLACE TEMP MACRO ordered_sum(term) AS sum(term ORDER BY term);
CREATE OR REPLACE TEMP MACRO ordered_avg(term) AS avg(term ORDER BY term);
CREATE OR REPLACE TEMP MACRO ordered_sd(term) AS stddev_samp(term ORDER BY term);

-- A fitted rate, kept off 0 and 1 so that an unseen case has a finite log-likelihood.
CREATE OR REPLACE TEMP MACRO clipped_rate(count, size) AS least(greatest(count / size, 1e-9), 1 - 1e-9);
-- The logarithm of the binomial coefficient.
CREATE OR REPLACE TEMP MACRO ln_choose(n, k) AS lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1);

-- The limits of harvest_segments and harvest_best_orderings. Beyond them a step is skipped, and study_skips says so.
CREATE OR REPLACE TEMP MACRO most_divided_racks() AS 4096;
CREATE OR REPLACE TEMP MACRO most_ordered_slices() AS 20;

-- Entry k holds the cuts of the likeliest division of the racks into k lots.
CREATE OR REPLACE TEMP MACRO best_divisions(blocks) AS harvest_segments(
    if(len(blocks) <= most_divided_racks(), blocks, NULL),
    max_segments := getvariable('lot_max_count'), min_size := getvariable('lot_min_sockets')
);

-- The classes of the neighbouring cores (core, core + 1). The last two are also cross-slice.
CREATE OR REPLACE TEMP MACRO neighbour_classes(core) AS CASE
    WHEN (core + 1) % getvariable('slice_cores') <> 0 THEN ['within-slice']
    WHEN (core + 1) % getvariable('quad_cores') <> 0 THEN ['same-quad', 'cross-slice']
    ELSE ['cross-quad', 'cross-slice']
END;
CREATE OR REPLACE TEMP MACRO class_order(class) AS
    list_position(['within-slice', 'same-quad', 'cross-quad', 'cross-slice', 'contrast'], class);

-- The columns of a one-row relation as figures: one row per column.
CREATE OR REPLACE TEMP MACRO as_figures(relation, prefix) AS TABLE
SELECT prefix || name AS figure, value
FROM (SELECT COLUMNS(*)::DOUBLE FROM query_table(relation)) UNPIVOT (value FOR name IN (COLUMNS(*)));

-- The rows of `figures`, each with the script and description of the first line of figures.csv that matches
-- `prefix` and its column `figure`. There a * stands for any text, which a description quotes as \1, \2 and so on.
-- A confidence limit needs no line: it is described by the figure that it bounds.
CREATE OR REPLACE TEMP MACRO described(figures, prefix) AS TABLE
WITH named AS (
    SELECT *, regexp_extract(figure, '^(.*?)(?:(_rack)?(_low|_high))?$', ['name', 'by_rack', 'side']) AS parts
    FROM query_table(figures)
),
matched AS (
    SELECT parts.name, arg_min({pattern: line.figure, script: line.script, text: line.description}, line.ordinality) AS entry
    FROM named JOIN read_csv('figures.csv', header := true, all_varchar := true) WITH ORDINALITY AS line
        ON prefix || parts.name GLOB line.figure
    GROUP BY parts.name
)
SELECT named.* EXCLUDE (parts), entry.script, CASE
    WHEN parts.side = '' THEN regexp_replace(prefix || name, '^' || replace(entry.pattern, '*', '(.*)') || '$', entry.text)
    ELSE format(
        'The {} confidence limit of {}{}.', if(parts.side = '_low', 'lower', 'upper'), name,
        if(parts.by_rack = '', '', ', from a bootstrap of racks')
    )
END AS description
FROM named LEFT JOIN matched ON matched.name = parts.name;

-- Operations

-- Whether Linux's CPU numbers follow from the maps. Four threads alone prove nothing: Knights Landing numbers them as x86 does.
CREATE OR REPLACE TEMP MACRO follows_power9_numbering() AS CASE getvariable('cpu_numbering')
    WHEN 'auto' THEN getvariable('cores') = 24 AND getvariable('threads_per_core') = 4
    WHEN 'power9' THEN true
    WHEN 'unknown' THEN false
    ELSE error('harvest: cpu_numbering must be auto, power9 or unknown')
END;

-- Whether the user asked for this node and time.
CREATE OR REPLACE TEMP MACRO is_wanted(node, moment) AS
coalesce(list_contains(getvariable('nodes')::VARCHAR[], node::VARCHAR), true)
    AND coalesce(moment >= getvariable('start')::TIMESTAMP, true)
    AND coalesce(moment < getvariable('stop')::TIMESTAMP, true);

CREATE OR REPLACE TEMP MACRO require_rows(rows, what) AS CASE WHEN rows = 0 THEN
    error(concat('harvest operations: ', getvariable('data')::VARCHAR, ' has no ', what, ' of the nodes and period asked for'))
END;

-- One row per sample of the archive's IPMI metrics that match a name or a glob.
CREATE OR REPLACE TEMP MACRO archive_samples(names) AS TABLE
SELECT node, metric, timestamp::TIMESTAMP AS timestamp, value::DOUBLE AS value
FROM harvest_read(
    getvariable('data'), names, plugins := 'ipmi_pub', node_type := getvariable('node_type'),
    start := getvariable('start'), stop := getvariable('stop')
)
WHERE is_wanted(node, NULL);

CREATE OR REPLACE TEMP MACRO distinct_text(items) AS nullif(array_to_string(list_sort(list_distinct(items)), ', '), '');

-- From Linux's form of a list of CPUs, such as 0-3,8, to their numbers, and back.
CREATE OR REPLACE TEMP MACRO cpus_in(text) AS list_sort(list_distinct(flatten([
    generate_series(split_part(span, '-', 1)::BIGINT, split_part(span, '-', -1)::BIGINT)
    FOR span IN regexp_extract_all(text, '\d+(-\d+)?')
])));
CREATE OR REPLACE TEMP MACRO cpu_list(cpus) AS nullif(ltrim(array_to_string(
    list_transform(list_sort(list_distinct(cpus)), lambda cpu: CASE
        WHEN NOT list_contains(cpus, cpu - 1) THEN ',' || cpu
        WHEN NOT list_contains(cpus, cpu + 1) THEN '-' || cpu
    END), ''
), ','), '');

-- The CPUs of logical cores that are numbered through the node, as on POWER9.
CREATE OR REPLACE TEMP MACRO cpus_of(numbers) AS
flatten([range(number * getvariable('threads_per_core'), (number + 1) * getvariable('threads_per_core')) FOR number IN list_sort(numbers)]);

-- A Kubernetes node has one taint per key, whose value has at most 63 characters.
CREATE OR REPLACE TEMP MACRO taint_for(numbers) AS
getvariable('taint_key') || '=core-' || if(len(array_to_string(numbers, '.')) > 58, 'many', array_to_string(list_sort(numbers), '.')) || ':NoSchedule';
