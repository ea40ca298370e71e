{{- if .Values.serviceMonitor.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "weir.metadata" . | nindent 2 }}
    {{- range $name, $value := .Values.serviceMonitor.labels }}
    {{ quote $name }}: {{ quote $value }}
    {{- end }}
spec:
  jobLabel: app.kubernetes.io/name  # The alerts and the dashboard expect the job `weir`.
  selector:
    matchLabels:
      {{- include "weir.selector" . | nindent 6 }}
  endpoints:
    - port: https
      scheme: https
      path: /metrics
      interval: {{ .Values.serviceMonitor.interval | quote }}
      authorization:
        credentials: {name: {{ include "weir.secret" . }}, key: viewer-token}
      tlsConfig:
        serverName: {{ include "weir.host" . }}
        ca:
          secret: {name: {{ include "weir.secret" . }}, key: ca.crt}
{{- end }}
