{{- define "advisory-lock-exporter.name" -}}
{{- .Values.nameOverride | default .Chart.Name | trunc 63 | trimSuffix "-" -}}
{{- end -}}

{{- define "advisory-lock-exporter.fullname" -}}
{{- $name := include "advisory-lock-exporter.name" . -}}
{{- $full := contains $name .Release.Name | ternary .Release.Name (printf "%s-%s" .Release.Name $name) -}}
{{- .Values.fullnameOverride | default $full | trunc 63 | trimSuffix "-" -}}
{{- end -}}

{{- define "advisory-lock-exporter.peersName" -}}
{{- include "advisory-lock-exporter.fullname" . | trunc 57 | trimSuffix "-" }}-peers
{{- end -}}

{{- define "advisory-lock-exporter.namespace" -}}
{{- .Values.namespaceOverride | default .Release.Namespace -}}
{{- end -}}

{{- define "advisory-lock-exporter.serviceAccountName" -}}
{{- $own := include "advisory-lock-exporter.fullname" . -}}
{{- .Values.serviceAccount.name | default (.Values.serviceAccount.create | ternary $own "default") -}}
{{- end -}}

{{- define "advisory-lock-exporter.image" -}}
{{- with .Values.image -}}
{{- .repository }}{{ if .digest }}@{{ .digest }}{{ else }}:{{ .tag | default $.Chart.AppVersion }}{{ end -}}
{{- end -}}
{{- end -}}

{{- define "advisory-lock-exporter.selectorLabels" -}}
app.kubernetes.io/name: {{ include "advisory-lock-exporter.name" . | quote }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}

{{/*
An object's metadata. Takes "root", and optionally "name" and "with": a part of the values that may
have a namespace, labels and annotations.
*/}}
{{- define "advisory-lock-exporter.metadata" -}}
{{- $root := .root -}}
{{- $with := .with | default dict -}}
{{- $standard := dict
  "helm.sh/chart" (printf "%s-%s" $root.Chart.Name $root.Chart.Version | replace "+" "_" | trunc 63)
  "app.kubernetes.io/version" $root.Chart.AppVersion
  "app.kubernetes.io/managed-by" $root.Release.Service -}}
{{- $selector := include "advisory-lock-exporter.selectorLabels" $root | fromYaml -}}
name: {{ .name | default (include "advisory-lock-exporter.fullname" $root) | quote }}
namespace: {{ $with.namespace | default (include "advisory-lock-exporter.namespace" $root) | quote }}
labels:
  {{- merge $selector ($with.labels | default dict) ($root.Values.commonLabels | default dict) $standard | toYaml | nindent 2 }}
{{- with $with.annotations }}
annotations:
  {{- toYaml . | nindent 2 }}
{{- end }}
{{- end -}}

{{- define "advisory-lock-exporter.port" -}}
{{- index .Values.config.web "listen-address" | splitList ":" | last -}}
{{- end -}}

{{- define "advisory-lock-exporter.scheme" -}}
{{- if .Values.config.web.tls }}https{{ else }}http{{ end -}}
{{- end -}}
