-- The first and last day with data in study_month or, if there is none, in the month with the most days.
SET VARIABLE audit_period = (
    SELECT {year_month: strftime(day, '%y-%m'), first_day: min(day), last_day: max(day)}
    FROM (SELECT DISTINCT day FROM socket_days)
    GROUP BY strftime(day, '%y-%m')
    ORDER BY strftime(min(day), '%y-%m') = $study_month DESC, count(*) DESC, min(day) DESC
    LIMIT 1
);
