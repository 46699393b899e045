apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: idiolect
spec:
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels: { app.kubernetes.io/name: idiolect }
  podMetricsEndpoints:
    - port: http
      authorization:
        credentials: { name: idiolect, key: IDIOLECT_HTTP_TOKEN }
