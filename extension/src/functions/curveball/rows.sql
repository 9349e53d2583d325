-- A column that is missing, or not asked for, reads as the placeholder, so that the query still binds.
WITH _harvest_picked AS (
    SELECT
        coalesce(*COLUMNS(lambda c: lower(c) IN (lower(items::VARCHAR), '_harvest_none'))) AS _harvest_list,
        coalesce(*COLUMNS(lambda c: lower(c) IN (lower(coalesce(strata::VARCHAR, '_harvest_none')), '_harvest_none')))
            AS _harvest_stratum
    FROM (SELECT *, NULL AS _harvest_none FROM harvest_table(source))
),
_harvest_gathered AS (
    SELECT _harvest_curveball_gather(
        -- A bare cast would round fractions. Text is how a list comes back from a CSV file.
        CASE
            WHEN regexp_full_match(typeof(_harvest_list), '(U?[A-Z]*INT|U?INTEGER|"NULL")\[\d*\]')
                OR regexp_full_match(_harvest_list::VARCHAR, '\s*\[[-\d,\s]*\]\s*')
                THEN _harvest_list::BIGINT[]
            WHEN _harvest_list IS NOT NULL THEN error(concat(
                'curveball_pvalue: column ', items, ' must hold lists of integers, not ', typeof(_harvest_list),
                ' such as ', left(_harvest_list::VARCHAR, 40), '; number the items, or name another column with items :='
            ))
        END,
        _harvest_stratum::VARCHAR
    ) AS lists
    FROM _harvest_picked
)
SELECT lists
FROM _harvest_gathered, _harvest_columns(source)
WHERE _harvest_require(
    'curveball_pvalue', source::VARCHAR, names,
    list_filter([lower(items::VARCHAR), lower(strata::VARCHAR)], lambda c: c IS NOT NULL),
    'items names the column of integer lists, and strata the column to group by'
)
