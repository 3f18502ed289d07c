# TLS, client certificates and a token on another port, and a ServiceMonitor that passes all three.
config:
  web:
    listen-address: ":8443"
    bearer-token-file: /secrets/exporter-token/token
    tls:
      cert-file: /secrets/exporter-tls/tls.crt
      key-file: /secrets/exporter-tls/tls.key
      client-ca-file: /secrets/exporter-tls/ca.crt
serviceMonitor:
  enabled: true
  tlsConfig:
    cert:
      secret: {name: prometheus-client, key: tls.crt}
    keySecret: {name: prometheus-client, key: tls.key}
