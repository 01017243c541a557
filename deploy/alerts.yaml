# Prometheus alerting rules. docs/operating.md describes each metric.
groups:
  - name: darner
    rules:
      - alert: DarnerDatabaseDown
        expr: darner_database_up == 0
        for: 2m
      - alert: DarnerRefusesEvents
        expr: sum(rate(darner_requests_total{part="intake", status=~"5..|429"}[5m])) > 0
        for: 10m
      - alert: DarnerIntakeSlow
        expr: histogram_quantile(0.99, sum by (le) (rate(darner_request_seconds_bucket{part="intake"}[5m]))) > 1
        for: 10m
      - alert: DarnerHasNoWorker
        expr: max(darner_workers_online) == 0
        for: 2m
      - alert: DarnerHasNoRunner
        expr: max(darner_runners_online) == 0 and max(darner_runners) > 0
        for: 5m
      - alert: DarnerQueueStuck
        expr: max(darner_queue_oldest_seconds{waits_for="turn"}) > 3600
      - alert: DarnerBudgetNearlySpent
        expr: max by (unit) (darner_spent_today / darner_daily_budget) > 0.8
      - alert: DarnerJobFailing
        expr: max by (task) (darner_job_failing_seconds) > 600
      - alert: DarnerCannotReachAService
        expr: max by (project, kind) (darner_outside_failing) > 0
        for: 30m
      - alert: DarnerLeftPaused
        expr: max(darner_paused) == 1
        for: 12h
