# docs/kubernetes.md describes these.
image:
  repository: weir  # Build it from docker/Dockerfile, and push it to your registry.
  tag: ""           # The default is the chart's appVersion.
  pullSecrets: []

queries: {}  # Query files by name, as text: --set-file queries.clicks=clicks.yaml
replicas: 2  # Unless `autoscaling` is on.
stateMemory: 1g
resources:
  requests: {cpu: "1", memory: 2Gi}
  limits: {memory: 2Gi}

# A Secret with admin-token, viewer-token, tls.crt, tls.key and ca.crt. Without one, the chart makes its own.
existingSecret: ""

disruptionBudget:
  maxUnavailable: 1

serviceMonitor:  # Needs the Prometheus Operator.
  enabled: false
  interval: 15s
  labels: {}

autoscaling:  # Needs KEDA, and a Prometheus that follows the ServiceMonitor.
  enabled: false
  prometheus: ""
  minReplicas: 2
  maxReplicas: 8  # Workers beyond the query's `tasks` only stand by.
  lagRowsPerWorker: 100000
  scaleDownAfterSeconds: 600

# These go into the pod as they are.
serviceAccountName: ""
env: []
envFrom: []
volumes: []
volumeMounts: []
nodeSelector: {}
tolerations: []
affinity: {}
