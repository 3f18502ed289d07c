# A Prometheus that scrapes the exporter, evaluates the shipped rules and sends to a local Alertmanager.
global:
  scrape_interval: 15s # The rules expect one minute or less. A scrape does no database work.
  evaluation_interval: 15s

rule_files:
  - ../advisory-lock-exporter.rules.yml

alerting:
  alertmanagers:
    - static_configs:
        - targets: ['127.0.0.1:9093']

scrape_configs:
  - job_name: advisory-lock-exporter # Any name will do.
    static_configs:
      # List each replica itself, not a load balancer in front of them.
      - targets: ['127.0.0.1:10187']
    # With web.tls and web.bearer-token-file:
    # scheme: https
    # tls_config: {ca_file: /etc/prometheus/exporter-ca.pem}
    # authorization: {credentials_file: /etc/prometheus/exporter-token}
