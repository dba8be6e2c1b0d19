# For promtool test rules. The relay "well" is busy and sound, and everything is wrong with "ill".
rule_files: [../deploy/alerts.yml]
tests:
  - interval: 1m
    input_series:
      - {series: 'up{job="backstep",instance="well"}', values: 1x30}
      - {series: 'backstep_store_failing{instance="well"}', values: 0x28 1 0}
      - {series: 'backstep_fault{instance="well",fault="data"}', values: 0x30}
      - {series: 'backstep_results_lost_total{instance="well"}', values: 0x30}
      - {series: 'backstep_recordings_lost_total{instance="well"}', values: 0x30}
      - {series: 'backstep_dropped_total{instance="well",reason="foreign"}', values: 0+6000x30}
      - {series: 'backstep_dropped_total{instance="well",reason="unsent"}', values: 0+20x30}
      - {series: 'backstep_verdicts_total{instance="well",verdict="valid"}', values: 0+50x30}
      - {series: 'backstep_verdicts_total{instance="well",verdict="desync"}', values: 0+1x30}
      - {series: 'backstep_wrong_passwords_total{instance="well"}', values: 0+1x30}
      - {series: 'up{job="backstep",instance="ill"}', values: 0x30}
      - {series: 'backstep_store_failing{instance="ill"}', values: 1x30}
      - {series: 'backstep_fault{instance="ill",fault="data"}', values: 1x30}
      - {series: 'backstep_results_lost_total{instance="ill"}', values: 1x30}
      - {series: 'backstep_recordings_lost_total{instance="ill"}', values: 0+1x30}
      - {series: 'backstep_dropped_total{instance="ill",reason="backlog"}', values: 0+6000x30}
      - {series: 'backstep_web_connections_closed_total{instance="ill"}', values: 0+60x30}
      - {series: 'backstep_verdicts_total{instance="ill",verdict="unverified"}', values: 0+1x30}
      - {series: 'backstep_wrong_passwords_total{instance="ill"}', values: 0+10x30}
      - {series: 'backstep_log_lines_dropped_total{instance="ill"}', values: 0+1x30}
    promql_expr_test:
      - expr: count by (instance) (ALERTS{alertstate="firing"})
        eval_time: 30m
        exp_samples:
          - {labels: '{instance="ill"}', value: 10}
