-- Macros for the scripts of nulls/.

CREATE OR REPLACE TEMP MACRO adjacent_pairs(slices) AS
    len(list_filter(slices, lambda slice: list_contains(slices, slice + 1)));
