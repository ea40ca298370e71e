{{- if .Values.autoscaling.enabled }}
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  {{- include "weir.metadata" . | nindent 2 }}
spec:
  scaleTargetRef:
    name: {{ include "weir.name" . }}
  # With no worker there would be no lag to read.
  minReplicaCount: {{ max 1 .Values.autoscaling.minReplicas }}
  maxReplicaCount: {{ int .Values.autoscaling.maxReplicas }}
  advanced:
    horizontalPodAutoscalerConfig:
      behavior:
        scaleDown:
          stabilizationWindowSeconds: {{ int .Values.autoscaling.scaleDownAfterSeconds }}
          policies:
            - {type: Pods, value: 1, periodSeconds: 60}
  triggers:
    - type: prometheus
      metricType: AverageValue
      metadata:
        serverAddress: {{ required "autoscaling.prometheus must be Prometheus's URL" .Values.autoscaling.prometheus | quote }}
        # Every worker reports the whole query's lag.
        query: sum(max by (query, source) (weir_source_lag_rows{namespace="{{ .Release.Namespace }}",service="{{ include "weir.name" . }}"}))
        threshold: {{ int64 .Values.autoscaling.lagRowsPerWorker | quote }}
        ignoreNullValues: "false"
{{- end }}
