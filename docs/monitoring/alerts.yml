# Prometheus alert rules for the metrics that `harvest watch` writes to harvest.prom.
groups:
  - name: harvest
    rules:
      - alert: HarvestCoreLost
        expr: harvest_lost_cores{confirmed="true"} > 0
        labels:
          severity: critical
        annotations:
          summary: "Node {{ $labels.node }} socket {{ $labels.socket }} has lost core(s) {{ $labels.cores }}"

      - alert: HarvestCoreSilent
        expr: harvest_lost_cores{confirmed="false"} > 0
        labels:
          severity: warning
        annotations:
          summary: "Node {{ $labels.node }} socket {{ $labels.socket }} may have lost core(s) {{ $labels.cores }}"

      # A change shows a day or two late, so this lasts about two days from then.
      - alert: HarvestDieChanged
        expr: time() - harvest_die_change_timestamp_seconds < 4 * 86400
        labels:
          severity: info
        annotations:
          summary: "Node {{ $labels.node }} socket {{ $labels.socket }} has another die ({{ $labels.arrival }})"

      # An outage of the collector is one alert, and not one per socket.
      - alert: HarvestSocketSilent
        expr: harvest_socket_silent unless on (job, instance) harvest_collector_trouble{kind="collector outage"} == 1
        labels:
          severity: warning
        annotations:
          summary: "Node {{ $labels.node }} socket {{ $labels.socket }} gives no temperatures"

      - alert: HarvestCollectorTrouble
        expr: harvest_collector_trouble == 1
        labels:
          severity: warning
        annotations:
          summary: "The collector of core temperatures is in trouble: {{ $labels.kind }}"

      - alert: HarvestDataStale
        expr: time() - harvest_newest_day_timestamp_seconds > 3 * 86400
        labels:
          severity: warning
        annotations:
          summary: "harvest has had no new day of core temperatures for two days"

      - alert: HarvestNotRunning
        expr: time() - harvest_last_run_timestamp_seconds > 36 * 3600 or absent(harvest_last_run_timestamp_seconds)
        for: 1h
        labels:
          severity: warning
        annotations:
          summary: "harvest watch has not succeeded lately, or its metrics are not scraped"
