groups:
  - name: kubeleague
    rules:
      - alert: KubeLeagueStalled
        expr: >-
          max by (namespace, league) (rate(kubeleague_steps_total[5m])) == 0
          and max by (namespace, league) (kubeleague_training) == 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: League {{ $labels.league }} has made no step for ten minutes.
      - alert: KubeLeagueFailed
        expr: >-
          max(kubeleague_operator_leagues{phase="Failed"})
          + max(kubeleague_operator_tournaments{phase="Failed"}) > 0
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: A League or a Tournament has failed. See `kubectl get kubeleague -A`.
      - alert: KubeLeagueSavesFailing
        expr: >-
          time() - max by (namespace, league) (kubeleague_last_save_timestamp_seconds) > 300
          and max by (namespace, league) (kubeleague_training) == 1
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: League {{ $labels.league }} has not been saved for five minutes.
      - alert: KubeLeagueLearnerStarved
        expr: max by (namespace, league, learner) (rate(kubeleague_learner_seconds_total{activity="waiting"}[5m])) > 0.9
        for: 15m
        labels: {severity: info}
        annotations:
          summary: Learner {{ $labels.learner }} of {{ $labels.league }} mostly waits. Add actors.
