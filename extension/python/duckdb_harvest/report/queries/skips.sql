-- At most one row: the reason for each step of the study that was left out.
SELECT map(list(step), list(reason)) AS reasons FROM study_skips HAVING count(*) > 0;
