{{- define "weir.name" -}}
{{- ternary .Release.Name (printf "weir-%s" .Release.Name) (hasPrefix "weir" .Release.Name) | replace "." "-" -}}
{{- end -}}

{{- define "weir.host" -}}
{{ include "weir.name" . }}.{{ .Release.Namespace }}.svc
{{- end -}}

{{- define "weir.secret" -}}
{{ .Values.existingSecret | default (include "weir.name" .) | quote }}
{{- end -}}

{{- define "weir.selector" -}}
app.kubernetes.io/name: weir
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}

{{- define "weir.metadata" -}}
name: {{ include "weir.name" . }}
namespace: {{ .Release.Namespace | quote }}
labels:
  {{- include "weir.selector" . | nindent 2 }}
  app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end -}}
