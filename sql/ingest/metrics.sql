-- The metrics that are read beside the core temperatures. Each value of a counted metric is counted apart.
SET VARIABLE counted_metrics = ['cpu_num', 'boottime'];
SET VARIABLE averaged_metrics = ['ambient', 'total_power', 'cpu_speed', 'cpu_user', 'load_one'];
SET VARIABLE socket_power_metrics = [format('p{}_power', socket) FOR socket IN range($sockets::INTEGER)];
-- The counted ones come first.
SET VARIABLE node_metrics = list_concat($counted_metrics, $averaged_metrics, $socket_power_metrics);
SET VARIABLE scheduler_metric = 's21.totals.cpus_config';
