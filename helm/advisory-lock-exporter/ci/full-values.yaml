# Every setting of the exporter, and every optional object.
config:
  sampling: {interval: 5s, timeout: 2s, max-locks: 1000000}
  unnamed: {max-hold: 2 hours, max-wait: 1m30s, severity: critical}
  detail: {max-keys: 0}
  known-locks: false
  clusters:
    - name: billing
      url: postgresql://pg-a:5432,pg-b:5432/postgres
      user: lock_exporter
      password-file: /secrets/billing-db/password
      tls:
        mode: verify-full
        ca-file: /secrets/billing-db/ca.crt
        cert-file: /secrets/billing.client/tls.crt
        key-file: /secrets/billing.client/tls.key
      locks:
        - {name: scheduler, key: "666,999", kind: leader, min-holders: 1}
    - name: shop
      url: mysql://lock_exporter@shop-db:3306?sslrootcert=/secrets/shop-ca/ca.crt
      password-file: /secrets/shop-db/password
    - name: orders
      url: postgresql://orders-members.db.svc/postgres
      discovery: dns
      replicas-only: true
      team: orders
      user-file: /secrets/shop-db/username
      password-file: /secrets/shop-db/password
    - name: search
      url-file: /secrets/shop-db/uri
    - name: ledger
      url: host=ledger.example.com user=lock_exporter sslrootcert=/secrets/shop-ca/ca.crt
      auth: aws-iam
      aws-region: eu-west-1
  locks:
    - {name: daily_usage, key: "1234567890123456789", database: billing, max-hold: 2h, max-wait: 10m}
    - {name: que_jobs, application: "Que <Locker> & {{ co }}*", user: que, scope: transaction}
    - {name: cache_warmer, key: warm_cache, per-member: true, severity: warning, team: shop}
    - {name: web_sessions, key: "sess_*", kind: ignore}
replicaCount: 2
handoverSeconds: 20
serviceAccount:
  annotations: {eks.amazonaws.com/role-arn: "arn:aws:iam::111122223333:role/lock-exporter"}
log: {level: debug, format: json}
javaOpts: -XX:MaxRAMPercentage=50
serviceMonitor:
  enabled: true
  labels: {release: kube-prometheus-stack}
  metricRelabelings:
    - {action: drop, sourceLabels: [__name__], regex: jvm_.*}
prometheusRule:
  enabled: true
  labels: {release: kube-prometheus-stack}
  disabled: {AdvisoryLockTableFilling: true, AdvisoryLockForgotten: false}
  additionalRuleLabels: {team: storage}
  runbookBaseUrl: https://git.example.com/advisory-lock-exporter/blob/main/
dashboards:
  enabled: true
  annotations: {grafana_folder: Databases}
networkPolicy:
  enabled: true
  from:
    - namespaceSelector:
        matchLabels: {kubernetes.io/metadata.name: monitoring}
  egress:
    - ports: [{port: 5432}, {port: 3306}]
commonLabels: {team: storage}
podLabels: {tier: monitoring}
podAnnotations: {example.com/owner: storage}
deploymentAnnotations: {example.com/owner: storage}
imagePullSecrets: [{name: pull}]
nodeSelector: {kubernetes.io/os: linux}
tolerations: [{key: dedicated, operator: Exists}]
affinity:
  nodeAffinity:
    preferredDuringSchedulingIgnoredDuringExecution:
      - weight: 1
        preference:
          matchExpressions: [{key: example.com/spot, operator: DoesNotExist}]
priorityClassName: monitoring
dnsConfig:
  options: [{name: ndots, value: "2"}]
hostAliases: [{ip: 192.0.2.10, hostnames: [pg-a]}]
podSecurityContext: {runAsUser: 1000000, fsGroup: 1000660000}
extraEnv: [{name: TZ, value: UTC}]
extraVolumes: [{name: scratch, emptyDir: {}}]
extraVolumeMounts: [{name: scratch, mountPath: /scratch}]
