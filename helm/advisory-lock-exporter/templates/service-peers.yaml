{{- /* A new pod asks every address of this name for its saved state, including pods that are shutting down. */}}
apiVersion: v1
kind: Service
metadata:
  {{- include "advisory-lock-exporter.metadata" (dict "root" . "name" (include "advisory-lock-exporter.peersName" .)) | nindent 2 }}
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  ports:
    {{- /* Not named metrics, or the ServiceMonitor would scrape each pod twice. */}}
    - name: peers
      port: {{ include "advisory-lock-exporter.port" . }}
      targetPort: metrics
      appProtocol: {{ include "advisory-lock-exporter.scheme" . }}
  selector:
    {{- include "advisory-lock-exporter.selectorLabels" . | nindent 4 }}
