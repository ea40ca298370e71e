apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "weir.metadata" . | nindent 2 }}
data:
  weir.yaml: |
    listen: 0.0.0.0:4040
    tls: {certificate: /etc/weir-tls/tls.crt, key: /etc/weir-tls/tls.key}
    data_dir: /var/lib/weir/data
    queries: queries
    state_memory: {{ .Values.stateMemory | quote }}
    log: {format: json}
    auth:
      tokens:
        - {token: "${WEIR_ADMIN_TOKEN}", role: admin}
        - {token: "${WEIR_VIEWER_TOKEN}", role: viewer}
  {{- range $name, $text := .Values.queries }}
  {{- $query := fromYaml $text }}
  {{- if not (or $query.checkpoint $query.Error) }}
  {{- fail (printf "the query %s needs a `checkpoint` that all pods share, or each would write every row" $name) }}
  {{- end }}
  {{ printf "query-%s" $name | quote }}: {{ toJson $text }}
  {{- end }}
