# No image is published. Build the Dockerfile, push the result to your registry, and name it here.
image:
  repository: advisory-lock-exporter
  # Defaults to the chart's appVersion.
  tag: ""
  # "sha256:...". Takes the place of the tag.
  digest: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

# The exporter's configuration (docs/configuration.md), as YAML. Running pods reload a change.
#
# A path of the form /secrets/NAME/KEY is the key KEY of the existing Secret NAME. The chart
# mounts that key. Passwords themselves are refused here, because all of this goes into a ConfigMap.
config:
  clusters: []
  # - name: billing
  #   url: postgresql://pg-a:5432,pg-b:5432/postgres
  #   user: lock_exporter
  #   password-file: /secrets/billing-db/password
  #   tls:
  #     ca-file: /secrets/billing-db/ca.crt
  #   team: payments
  # - name: shop
  #   url-file: /secrets/shop-app/uri
  locks: []
  # - name: billing_daily_usage
  #   key: "7203517419082331145"  # always quoted: Helm rounds big numbers
  #   max-hold: 2h
  # By default the state is saved in an emptyDir, and a new pod asks the release's other pods for theirs.
  # storage:
  #   path: /var/lib/advisory-lock-exporter
  #   peers: []
  web:
    listen-address: ":10187"
    # bearer-token-file: /secrets/exporter-token/token
    # tls:
    #   cert-file: /secrets/exporter-tls/tls.crt
    #   key-file: /secrets/exporter-tls/tls.key

log:
  level: info
  format: logfmt

# Deployments to divide the clusters among, by a stable hash of each cluster's name.
shards: 1

# Pods in each shard. Each samples all of its shard's clusters; the alerts count them once.
replicaCount: 1

# The old pod stays until the new one has taken over its state, and Prometheus has scraped the new one.
strategy:
  type: RollingUpdate
  rollingUpdate:
    maxSurge: 1
    maxUnavailable: 0
minReadySeconds: 60
revisionHistoryLimit: 10
# How long a pod keeps running after it is deleted or evicted, so that its successor can ask for its state.
handoverSeconds: 30

# One for each shard, when replicaCount is above 1.
podDisruptionBudget:
  enabled: true
  maxUnavailable: 1

# The heap may grow to 60% of the memory limit. There is no CPU limit, since throttling delays samples.
resources:
  requests:
    cpu: 50m
    memory: 128Mi
  limits:
    memory: 512Mi

# Options for the JVM, which override the launcher's.
javaOpts: ""

# Timings only: the chart sets path, port and scheme. No probe depends on a database.
startupProbe:
  periodSeconds: 2
  timeoutSeconds: 2
  failureThreshold: 60
readinessProbe:
  periodSeconds: 10
  timeoutSeconds: 5
  failureThreshold: 3
# Patient, because locks go unseen during a restart.
livenessProbe:
  periodSeconds: 20
  timeoutSeconds: 10
  failureThreshold: 6

# Together these meet the "restricted" Pod Security profile.
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 65534
  runAsGroup: 65534
  fsGroup: 65534
  seccompProfile:
    type: RuntimeDefault
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]

# The exporter never calls the Kubernetes API, and no token is mounted.
serviceAccount:
  create: true
  name: ""
  # For "auth: aws-iam" on EKS: eks.amazonaws.com/role-arn
  annotations: {}

service:
  type: ClusterIP
  port: 10187
  labels: {}
  annotations: {}

networkPolicy:
  enabled: false
  # Who may reach the web port, besides the release's own pods. Empty admits anyone.
  from: []
  # Egress rules for the databases; DNS and the release's own pods are added. Empty leaves egress open.
  egress: []

serviceMonitor:
  enabled: false
  # Defaults to the release's. The Secrets that a ServiceMonitor names must be in its own namespace.
  namespace: ""
  # What your Prometheus selects by, such as "release: kube-prometheus-stack".
  labels: {}
  annotations: {}
  interval: 15s
  scrapeTimeout: 10s
  # With config.web.tls: replaces fields of the default, which trusts ca.crt in the certificate's
  # Secret and expects the name SERVICE.NAMESPACE.svc.
  tlsConfig: {}
  # Defaults to the Secret in config.web.bearer-token-file.
  authorization: {}
  relabelings: []
  metricRelabelings: []
  podTargetLabels: []

prometheusRule:
  enabled: false
  namespace: ""
  labels: {}
  annotations: {}
  # Alerts to leave out, such as "AdvisoryLockDuplicated: true".
  disabled: {}
  # Labels for every alert, such as "team: storage". A team in config wins over this one.
  additionalRuleLabels: {}
  # Where your copy of this repository is browsable: each runbook_url is BASE/docs/runbook.md#...
  runbookBaseUrl: ""

# ConfigMaps for Grafana's dashboard sidecar.
dashboards:
  enabled: false
  namespace: ""
  labels:
    grafana_dashboard: "1"
  annotations: {}

nameOverride: ""
fullnameOverride: ""
namespaceOverride: ""
commonLabels: {}
deploymentAnnotations: {}
podLabels: {}
podAnnotations: {}

# A constraint without a labelSelector applies to the replicas of one shard.
topologySpreadConstraints:
  - topologyKey: kubernetes.io/hostname
    maxSkew: 1
    whenUnsatisfiable: ScheduleAnyway
  - topologyKey: topology.kubernetes.io/zone
    maxSkew: 1
    whenUnsatisfiable: ScheduleAnyway
nodeSelector: {}
tolerations: []
affinity: {}
priorityClassName: ""
dnsConfig: {}
hostAliases: []

extraEnv: []
extraVolumes: []
extraVolumeMounts: []
initContainers: []
# Such as a cloud provider's database proxy.
extraContainers: []
