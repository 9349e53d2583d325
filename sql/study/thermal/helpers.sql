-- The classes of the neighbouring cores (core, core + 1). The last two are also cross-slice.
CREATE OR REPLACE TEMP MACRO neighbour_classes(core) AS CASE
    WHEN (core + 1) % getvariable('slice_cores') <> 0 THEN ['within-slice']
    WHEN (core + 1) % getvariable('quad_cores') <> 0 THEN ['same-quad', 'cross-slice']
    ELSE ['cross-quad', 'cross-slice']
END;

CREATE OR REPLACE TEMP MACRO class_order(class) AS
    list_position(['within-slice', 'same-quad', 'cross-quad', 'cross-slice', 'contrast'], class);
