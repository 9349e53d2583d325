# For `promtool test rules`. Its clock starts at 0, and each series has a sample per hour.
rule_files:
  - ../../docs/monitoring/alerts.yml
evaluation_interval: 1h
tests:
  - name: a loss fires until the core is back, and a suspected one is only a warning
    interval: 1h
    input_series:
      - series: harvest_lost_cores{node="a",socket="1",cores="6",confirmed="true"}
        values: 1 1 stale
      - series: harvest_lost_cores{node="b",socket="0",cores="2 3",confirmed="false"}
        values: 2 2
    alert_rule_test:
      - eval_time: 1h
        alertname: HarvestCoreLost
        exp_alerts:
          - exp_labels: {severity: critical, node: a, socket: "1", cores: "6", confirmed: "true"}
            exp_annotations: {summary: Node a socket 1 has lost core(s) 6}
      - eval_time: 1h
        alertname: HarvestCoreSilent
        exp_alerts:
          - exp_labels: {severity: warning, node: b, socket: "0", cores: "2 3", confirmed: "false"}
            exp_annotations: {summary: Node b socket 0 may have lost core(s) 2 3}
      - eval_time: 2h
        alertname: HarvestCoreLost

  - name: an outage holds back the alerts of its sockets
    interval: 1h
    input_series:
      - series: harvest_socket_silent{node="a",socket="0"}
        values: 1 1
      - series: harvest_collector_trouble{kind="collector outage"}
        values: 1 0
    alert_rule_test:
      - eval_time: 0h
        alertname: HarvestSocketSilent
      - eval_time: 0h
        alertname: HarvestCollectorTrouble
        exp_alerts:
          - exp_labels: {severity: warning, kind: collector outage}
            exp_annotations: {summary: "The collector of core temperatures is in trouble: collector outage"}
      - eval_time: 1h
        alertname: HarvestCollectorTrouble
      - eval_time: 1h
        alertname: HarvestSocketSilent
        exp_alerts:
          - exp_labels: {severity: warning, node: a, socket: "0"}
            exp_annotations: {summary: Node a socket 0 gives no temperatures}

  - name: the job stops, so a swap grows old and the data go stale
    interval: 1h
    input_series:
      - series: harvest_die_change_timestamp_seconds{node="a",socket="1",arrival="new"}
        values: 0x100
      - series: harvest_newest_day_timestamp_seconds
        values: 0x100
      - series: harvest_last_run_timestamp_seconds
        values: 97200x100
    alert_rule_test:
      - eval_time: 51h
        alertname: HarvestDieChanged
        exp_alerts:
          - exp_labels: {severity: info, node: a, socket: "1", arrival: new}
            exp_annotations: {summary: Node a socket 1 has another die (new)}
      - eval_time: 51h
        alertname: HarvestDataStale
      - eval_time: 51h
        alertname: HarvestNotRunning
      - eval_time: 97h
        alertname: HarvestDieChanged
      - eval_time: 73h
        alertname: HarvestDataStale
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: harvest has had no new day of core temperatures for two days}
      - eval_time: 66h
        alertname: HarvestNotRunning
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "harvest watch has not succeeded lately, or its metrics are not scraped"}

  - name: the metrics are missing
    alert_rule_test:
      - eval_time: 2h
        alertname: HarvestNotRunning
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "harvest watch has not succeeded lately, or its metrics are not scraped"}
