# An Alertmanager configuration for the shipped rules. Replace the webhooks with your own receivers.
route:
  receiver: chat
  # One notification for each lock in trouble, and for each key of the lock `unnamed`.
  group_by: [alertname, cluster, namespace, db_cluster, lock, database, key]
  group_wait: 30s
  group_interval: 5m
  repeat_interval: 12h
  routes:
    # The alerts of a rule or a cluster that has `team = payments`. Copy this for each team.
    - matchers: [team="payments"]
      receiver: payments-chat
      routes:
        - matchers: [severity="critical"]
          receiver: payments-pager
          repeat_interval: 4h
    - matchers: [severity="critical"]
      receiver: pager
      repeat_interval: 4h
    # One network fault can hide many servers: send them together.
    - matchers: [alertname=~"AdvisoryLock(MemberDown|MemberDegraded|DiscoveryFailing|ExporterAbsent)"]
      group_by: [alertname, cluster, namespace]

inhibit_rules:
  # Blocking names the same holder and has already been sent.
  - source_matchers: [alertname="AdvisoryLockBlocking"]
    target_matchers: [alertname="AdvisoryLockForgotten"]
    equal: [cluster, namespace, db_cluster, lock, database, key]
  # A full lock table also keeps the exporter out.
  - source_matchers: [alertname="AdvisoryLockTableFilling", severity="critical"]
    target_matchers: [alertname=~"AdvisoryLock(TableFilling|MemberDown|MemberDegraded)", severity="warning"]
    equal: [cluster, namespace, db_cluster, member]

receivers:
  - name: pager
    webhook_configs:
      - url: http://127.0.0.1:5001/pager
  - name: chat
    webhook_configs:
      - url: http://127.0.0.1:5001/chat
  - name: payments-pager
    webhook_configs:
      - url: http://127.0.0.1:5001/payments-pager
  - name: payments-chat
    webhook_configs:
      - url: http://127.0.0.1:5001/payments-chat
