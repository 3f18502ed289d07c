{{- if .Values.serviceAccount.create }}
{{- $name := include "advisory-lock-exporter.serviceAccountName" . }}
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "advisory-lock-exporter.metadata" (dict "root" . "name" $name "with" .Values.serviceAccount) | nindent 2 }}
automountServiceAccountToken: false
{{- end }}
