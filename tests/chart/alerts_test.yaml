rule_files: [../../charts/kubeleague/files/alerts.yaml]
tests:
  - name: Of three leagues, one is well, one is in trouble and one is finishing.
    interval: 1m
    input_series:
      - {series: 'kubeleague_training{league="well"}', values: 1x30}
      - {series: 'kubeleague_training{league="ill"}', values: 1x30}
      - {series: 'kubeleague_training{league="done"}', values: 0x30}
      - {series: 'kubeleague_steps_total{league="well"}', values: 0+100x30}
      - {series: 'kubeleague_steps_total{league="ill"}', values: 0+100x5 500x25}
      - {series: 'kubeleague_steps_total{league="done"}', values: 500x30}
      - {series: 'kubeleague_last_save_timestamp_seconds{league="well"}', values: 0+60x30}
      - {series: 'kubeleague_last_save_timestamp_seconds{league="ill"}', values: 0+60x5 300x25}
      - {series: 'kubeleague_last_save_timestamp_seconds{league="done"}', values: 0x30}
      - {series: 'kubeleague_learner_seconds_total{activity="waiting", league="well", learner="l-0"}', values: 0+30x30}
      - {series: 'kubeleague_learner_seconds_total{activity="waiting", league="ill", learner="l-0"}', values: 0+58x30}
      - {series: 'kubeleague_operator_leagues{phase="Running"}', values: 3x30}
      - {series: 'kubeleague_operator_leagues{phase="Failed"}', values: 0x10 1x20}
      - {series: 'kubeleague_operator_tournaments{phase="Failed"}', values: 0x30}
    promql_expr_test:
      - {expr: 'ALERTS{alertstate="firing"}', eval_time: 9m, exp_samples: []}
    alert_rule_test:
      - alertname: KubeLeagueStalled
        eval_time: 25m
        exp_alerts:
          - exp_labels: {league: ill, severity: warning}
            exp_annotations: {summary: League ill has made no step for ten minutes.}
      - alertname: KubeLeagueSavesFailing
        eval_time: 25m
        exp_alerts:
          - exp_labels: {league: ill, severity: critical}
            exp_annotations: {summary: League ill has not been saved for five minutes.}
      - alertname: KubeLeagueLearnerStarved
        eval_time: 25m
        exp_alerts:
          - exp_labels: {league: ill, learner: l-0, severity: info}
            exp_annotations: {summary: Learner l-0 of ill mostly waits. Add actors.}
      - alertname: KubeLeagueFailed
        eval_time: 25m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: A League or a Tournament has failed. See `kubectl get kubeleague -A`.
