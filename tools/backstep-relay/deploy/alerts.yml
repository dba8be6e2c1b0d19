# Alerts for Prometheus. List this file under rule_files, and scrape each relay's admin port as the job "backstep".
groups:
  - name: backstep
    rules:
      - alert: RelayDown
        expr: up{job="backstep"} == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} does not answer. It has stopped, or waits for its database."

      - alert: RelayDatabaseFailing
        expr: backstep_store_failing == 1
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "The database of {{ $labels.instance }} is away, full or slow. Matches go on, so do not restart the relay."

      - alert: RelayFault
        expr: backstep_fault == 1
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} has the fault {{ $labels.fault }}. Its log has the cause."

      # Not an increase: results that are found damaged are counted before the first scrape.
      - alert: RelayLostResults
        expr: backstep_results_lost_total > 0
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} has lost results since it started. Its log has the causes."

      - alert: RelayLostReplays
        expr: increase(backstep_recordings_lost_total[15m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} could not keep some replays."

      - alert: RelayOverloaded
        expr: sum by (instance) (rate(backstep_dropped_total{reason=~"backlog|unsent"}[5m])) > 5
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} cannot keep up, and may give unfair forfeits. Lower --max-rooms, or add a relay."

      - alert: RelayAtALimit
        expr: >-
          sum by (instance) (rate(backstep_dropped_total{reason=~"full|rate"}[5m])) > 5
          or sum by (instance) (rate(backstep_web_connections_closed_total[5m])) > 0.1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} turns traffic away: it is full or flooded, or behind a proxy that it does not trust."

      - alert: RelayBadVerdicts
        expr: >-
          sum by (instance) (increase(backstep_verdicts_total{verdict=~"unverified|desync"}[1h]))
          > 5 + 0.1 * sum by (instance) (increase(backstep_verdicts_total[1h]))
        labels: {severity: warning}
        annotations:
          summary: "Over a tenth of the matches at {{ $labels.instance }} desync or cannot be refereed. Its players may have a newer release."

      - alert: RelayPasswordGuessed
        expr: increase(backstep_wrong_passwords_total[15m]) > 100
        labels: {severity: warning}
        annotations:
          summary: "Someone keeps guessing the password of {{ $labels.instance }}."

      - alert: RelayLogBlocked
        expr: increase(backstep_log_lines_dropped_total[15m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} drops lines of its log, because nothing reads them in time."
