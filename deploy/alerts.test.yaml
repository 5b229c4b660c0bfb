rule_files: [alerts.yaml]
evaluation_interval: 1m
tests:
  - name: a target that cannot be scraped
    interval: 1m
    input_series:
      - series: up{job="index-orchestrator", instance="x"}
        values: 1 0x9
    alert_rule_test:
      - { alertname: IndexOrchestratorDown, eval_time: 4m }
      - alertname: IndexOrchestratorDown
        eval_time: 7m
        exp_alerts:
          - exp_labels: { severity: critical, job: index-orchestrator, instance: x }
            exp_annotations: { summary: "x cannot be scraped." }

  - name: a server that stays down, but not a restart
    interval: 1m
    input_series:
      - series: index_orchestrator_server_up{server="sparql"}
        values: 0 0 1 0x9
    alert_rule_test:
      - { alertname: IndexServerDown, eval_time: 6m }
      - alertname: IndexServerDown
        eval_time: 9m
        exp_alerts:
          - exp_labels: { severity: critical, server: sparql }
            exp_annotations: { summary: "The server sparql does not answer. GET /status says why." }

  - name: an index that is never built, which is not also stale
    interval: 5m
    input_series:
      - series: index_orchestrator_last_success_timestamp_seconds{entity="a", index="i"}
        values: 0x340
    alert_rule_test:
      - { alertname: IndexNeverBuilt, eval_time: 1h }
      - { alertname: IndexStale, eval_time: 27h }
      - alertname: IndexNeverBuilt
        eval_time: 3h
        exp_alerts:
          - exp_labels: { severity: warning, entity: a, index: i }
            exp_annotations: { summary: "No index-all of a has succeeded." }

  - name: a missed night
    interval: 5m
    input_series:
      - series: index_orchestrator_last_success_timestamp_seconds{entity="a", index="i"}
        values: 60x340
    alert_rule_test:
      - { alertname: IndexStale, eval_time: 25h }
      - { alertname: IndexNeverBuilt, eval_time: 27h }
      - alertname: IndexStale
        eval_time: 27h
        exp_alerts:
          - exp_labels: { severity: warning, entity: a, index: i }
            exp_annotations: { summary: "No index-all of a has succeeded for over 26 hours." }

  - name: a lag that keeps growing
    interval: 1m
    input_series:
      - series: index_orchestrator_lag_seconds{index="i"}
        values: 0+60x20
    alert_rule_test:
      - { alertname: IndexLagging, eval_time: 9m }
      - alertname: IndexLagging
        eval_time: 12m
        exp_alerts:
          - exp_labels: { severity: warning, index: i }
            exp_annotations: { summary: "Changes to i have waited for over 5 minutes." }

  - name: failures that nothing mends
    interval: 1m
    input_series:
      - series: index_orchestrator_failed_documents{entity="a", index="i"}
        values: 0x9 3x40
    alert_rule_test:
      - { alertname: IndexDocumentsFailing, eval_time: 35m }
      - alertname: IndexDocumentsFailing
        eval_time: 45m
        exp_alerts:
          - exp_labels: { severity: warning, entity: a, index: i }
            exp_annotations: { summary: "3 documents of a failed, and are missing or out of date." }

  - name: work that has stopped
    interval: 1m
    input_series:
      - series: index_orchestrator_problem{entity="a", index="i"}
        values: 0x9 1x20
    alert_rule_test:
      - { alertname: IndexStopped, eval_time: 20m }
      - alertname: IndexStopped
        eval_time: 28m
        exp_alerts:
          - exp_labels: { severity: warning, entity: a, index: i }
            exp_annotations: { summary: "The work on a has stopped. GET /status says why." }

  - name: a feed that keeps failing
    interval: 1m
    input_series:
      - series: index_orchestrator_feed_up{feed="kafka"}
        values: 1x9 0x20
    alert_rule_test:
      - { alertname: IndexFeedDown, eval_time: 15m }
      - alertname: IndexFeedDown
        eval_time: 25m
        exp_alerts:
          - exp_labels: { severity: warning, feed: kafka }
            exp_annotations: { summary: "The feed kafka is failing, so changes go unnoticed." }
