-- Fails on a parameter of the operations scripts that is out of its range.
-- Reads: nothing
SET VARIABLE checked = (
    SELECT error(format('harvest operations: {} must be {}', name, wanted))
    FROM (VALUES
        ('train_share', 'above 0 and below 1', $train_share > 0 AND $train_share < 1),
        ('aggregate_step', 'longer than 0', $aggregate_step > INTERVAL 0 SECOND),
        ('drift_quantile', 'from 0 to 0.5', $drift_quantile BETWEEN 0 AND 0.5),
        ('drift_soft_alerts', 'at least 1', $drift_soft_alerts >= 1),
        ('drift_warm_up_days', 'at least 1', $drift_warm_up_days >= 1),
        ('anomaly_folds', 'at least 2', $anomaly_folds >= 2),
        ('anomaly_drivers', 'at least 1', $anomaly_drivers >= 1),
        ('heat_step', 'longer than 0', $heat_step > INTERVAL 0 SECOND),
        ('heat_window', 'longer than 0', $heat_window > INTERVAL 0 SECOND),
        ('heat_daily_column', 'ambient_mean or ambient_max', $heat_daily_column IN ('ambient_mean', 'ambient_max')),
        ('heat_neighbours', 'at least 1', $heat_neighbours >= 1)
    ) AS rules(name, wanted, holds)
    WHERE holds IS NOT true
);
