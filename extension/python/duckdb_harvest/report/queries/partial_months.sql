-- One row per month of the archive that was not whole.
SELECT year_month, status, reason FROM archive_months WHERE status <> 'complete' ORDER BY year_month;
