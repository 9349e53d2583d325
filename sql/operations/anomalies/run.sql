-- Needs sensor_means and node_labels, from ../common/means_from_*.sql.
-- Reads: anomaly_auc, anomaly_nodes, sensor_means
.print Scoring the nodes
SET VARIABLE checked = (SELECT require_rows(count(*), 'sensor reading') FROM sensor_means);
.read operations/anomalies/node_steps.sql
.read operations/anomalies/sensor_views.sql
.read operations/anomalies/folds.sql
.read operations/anomalies/sensor_norms.sql
.read operations/anomalies/sensor_surprises.sql
.read operations/anomalies/anomaly_scores.sql
.read operations/anomalies/anomaly_nodes.sql
.read operations/anomalies/anomaly_auc.sql

FROM anomaly_nodes LIMIT 10;
FROM anomaly_auc WHERE auc IS NOT NULL;
