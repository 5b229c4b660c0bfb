# Example rules for Prometheus. docs/monitoring.md explains the metrics. Test with: promtool test rules alerts.test.yaml
groups:
  - name: index-orchestrator
    rules:
      - alert: IndexOrchestratorDown
        # The name of your scrape job. Without metrics, no other rule fires.
        expr: up{job="index-orchestrator"} == 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} cannot be scraped."

      - alert: IndexServerDown
        expr: index_orchestrator_server_up == 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "The server {{ $labels.server }} does not answer. GET /status says why."

      - alert: IndexNeverBuilt
        # Longer than your first build takes.
        expr: index_orchestrator_last_success_timestamp_seconds == 0
        for: 2h
        labels: { severity: warning }
        annotations:
          summary: "No index-all of {{ $labels.entity }} has succeeded."

      - alert: IndexStale
        # For a nightly index-all.
        expr: time() - (index_orchestrator_last_success_timestamp_seconds > 0) > 26 * 3600
        labels: { severity: warning }
        annotations:
          summary: "No index-all of {{ $labels.entity }} has succeeded for over 26 hours."

      - alert: IndexLagging
        expr: index_orchestrator_lag_seconds > 300
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "Changes to {{ $labels.index }} have waited for over 5 minutes."

      - alert: IndexDocumentsFailing
        expr: index_orchestrator_failed_documents > 0
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: "{{ $value }} documents of {{ $labels.entity }} failed, and are missing or out of date."

      - alert: IndexStopped
        expr: index_orchestrator_problem == 1
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "The work on {{ $labels.entity }} has stopped. GET /status says why."

      - alert: IndexFeedDown
        expr: index_orchestrator_feed_up == 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "The feed {{ $labels.feed }} is failing, so changes go unnoticed."
