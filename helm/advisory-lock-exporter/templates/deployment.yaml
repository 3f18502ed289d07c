{{- range include "advisory-lock-exporter.shards" . | fromJsonArray }}
{{- $extra := dict "labels" .labels "annotations" $.Values.deploymentAnnotations }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "advisory-lock-exporter.metadata" (dict "root" $ "name" .name "with" $extra) | nindent 2 }}
spec:
  replicas: {{ int $.Values.replicaCount }}
  minReadySeconds: {{ int $.Values.minReadySeconds }}
  revisionHistoryLimit: {{ int $.Values.revisionHistoryLimit }}
  {{- with $.Values.strategy }}
  strategy:
    {{- eq .type "Recreate" | ternary (omit . "rollingUpdate") . | toYaml | nindent 4 }}
  {{- end }}
  selector:
    matchLabels:
      {{- toYaml .labels | nindent 6 }}
  template:
    {{- /* No checksum and no chart version here: a running pod reloads its configuration. */}}
    metadata:
      labels:
        {{- merge dict .labels ($.Values.podLabels | default dict) ($.Values.commonLabels | default dict) | toYaml | nindent 8 }}
      annotations:
        {{- merge dict ($.Values.podAnnotations | default dict) (dict "kubectl.kubernetes.io/default-container" "exporter") | toYaml | nindent 8 }}
    spec:
      {{- include "advisory-lock-exporter.pod" (dict "root" $ "shard" .) | nindent 6 }}
{{- end }}
