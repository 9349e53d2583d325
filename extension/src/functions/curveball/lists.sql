-- _harvest_lists has one row: the call, the source's lists, and whether they are text, as the type of _harvest_like.
WITH _harvest_arguments AS (
    -- The arguments bind first with no column in sight, so the error for a name without quotes suggests none of ours.
    SELECT source::VARCHAR AS _harvest_source_name, {call} AS _harvest_call WHERE false
    UNION ALL
    -- A row that is selected from nothing would hold the progress bar at zero.
    SELECT source::VARCHAR, {call} FROM (VALUES (1)) AS _harvest_once(_harvest_one)
),
_harvest_source AS {materialized} (
    SELECT *, {id} AS _harvest_id FROM harvest_table(source)
),
-- A column that is missing, or not asked for, reads as the placeholder, so that the query still binds.
_harvest_picked AS (
    SELECT
        _harvest_id,
        coalesce(*COLUMNS(lambda c: lower(c) IN (lower(items::VARCHAR), '_harvest_none'))) AS _harvest_list,
        list_value(UNPACK(COLUMNS(
            lambda c: c = '_harvest_none' OR list_contains(_harvest_names(strata), c COLLATE nocase)
        )::VARCHAR)) AS _harvest_stratum
    FROM (SELECT *, NULL AS _harvest_none FROM _harvest_source)
),
_harvest_gathered AS (
    SELECT
        -- Wrapped in a list, since typeof of the bare placeholder is no constant to DuckDB.
        regexp_full_match(typeof([any_value(_harvest_list)]), '{text_list}\[\]') AS _harvest_is_text,
        struct_extract(
            {'numbers': NULL::BIGINT[], 'names': NULL::VARCHAR[]},
            CASE WHEN _harvest_is_text THEN 'names' ELSE 'numbers' END
        ) AS _harvest_like,
        list({
            'id': _harvest_id,
            'stratum': _harvest_stratum,
            -- A bare cast would round fractions. Text is how a list comes back from a CSV file.
            'numbers': CASE
                WHEN regexp_full_match(typeof(_harvest_list), '{text_list}') THEN NULL
                WHEN regexp_full_match(typeof(_harvest_list), '(U?[A-Z]*INT|U?INTEGER|"NULL")\[\d*\]')
                    OR regexp_full_match(_harvest_list::VARCHAR, '\s*\[[-\d,\s]*\]\s*')
                    THEN _harvest_list::BIGINT[]
                WHEN _harvest_list IS NOT NULL THEN error(concat(
                    '{function}: column ', items::VARCHAR, ' must hold lists of integers or of text, not ',
                    typeof(_harvest_list), ' such as ', left(_harvest_list::VARCHAR, 40),
                    '; gather the items with list(), cast the column to VARCHAR[], or name another with items :='
                ))
            END,
            'names': CASE
                WHEN regexp_full_match(typeof(_harvest_list), '{text_list}') THEN _harvest_list::VARCHAR[]
            END
        }) AS _harvest_rows
    FROM _harvest_picked
),
_harvest_lists AS (
    SELECT _harvest_call, _harvest_rows, _harvest_like
    FROM _harvest_arguments, _harvest_gathered, _harvest_columns(source) AS _harvest_found
    WHERE _harvest_require(
        '{function}', _harvest_source_name, _harvest_found.names,
        [lower(c) FOR c IN list_prepend(items::VARCHAR, _harvest_names(strata)) IF c IS NOT NULL],
        'items names the column of lists, and strata the column to group by, or a list of columns'
    )
)
