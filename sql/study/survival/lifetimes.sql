-- One row per die in service after commissioning: the months in which it was at risk, and whether it was pulled.
-- A die that turns up in another socket of its node was not pulled.
-- Reads: lots, stays, steady_sockets
CREATE OR REPLACE TABLE work.lifetimes AS
WITH RECURSIVE handovers AS (
    SELECT leaving.stay, min(arriving.stay) AS next_stay
    FROM stays AS leaving JOIN stays AS arriving USING (node, pattern)
    WHERE arriving.socket <> leaving.socket AND isfinite(leaving.next_first_day)
        AND arriving.day_before <= leaving.next_first_day AND leaving.last_day <= arriving.first_day
        AND leaving.first_day < arriving.first_day
    GROUP BY leaving.stay
),
journeys AS (
    SELECT first_stay, first_stay AS stay FROM steady_sockets
    UNION ALL
    SELECT first_stay, next_stay FROM journeys JOIN handovers USING (stay)
),
endings AS (
    SELECT first_stay, next_first_day AS pulled_on FROM journeys ANTI JOIN handovers USING (stay) JOIN stays USING (stay)
),
span AS (
    SELECT min(first_day) AS opens, max(last_day) AS closes FROM steady_sockets
)
SELECT first_stay AS die, rack, lot, pattern, disabled_slices, isfinite(pulled_on) AS pulled,
    date_diff('month', opens, steady_sockets.first_day) AS entry_month,
    date_diff('month', opens, least(pulled_on, closes)) AS exit_month
FROM steady_sockets JOIN endings USING (first_stay) JOIN stays ON stay = first_stay JOIN lots USING (rack), span;
