{{- if not .Values.existingSecret }}
{{- $kept := lookup "v1" "Secret" .Release.Namespace (include "weir.name" .) }}
apiVersion: v1
kind: Secret
metadata:
  {{- include "weir.metadata" . | nindent 2 }}
data:
  {{- if $kept }}
  {{- toYaml $kept.data | nindent 2 }}
  {{- else }}
  {{- $authority := genCA "weir authority" 3650 }}
  {{- $certificate := genSignedCert "weir" (list "127.0.0.1") (list (include "weir.host" .) "localhost") 3650 $authority }}
  admin-token: {{ randAlphaNum 40 | b64enc }}
  viewer-token: {{ randAlphaNum 40 | b64enc }}
  ca.crt: {{ $authority.Cert | b64enc }}
  tls.crt: {{ $certificate.Cert | b64enc }}
  tls.key: {{ $certificate.Key | b64enc }}
  {{- end }}
{{- end }}
