# It requests what the busiest node needs, and the VPA may not go below that.
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: metrics
spec:
  selector:
    matchLabels: {app: metrics}
  template:
    metadata:
      labels: {app: metrics}
    spec:
      containers:
        - name: collector
          image: example.com/collector
          resources:
            requests: {cpu: 100m, memory: 1500M}
            limits: {cpu: 100m, memory: 1500M}
---
apiVersion: autoscaling.k8s.io/v1
kind: VerticalPodAutoscaler
metadata:
  name: metrics
spec:
  targetRef: {apiVersion: apps/v1, kind: DaemonSet, name: metrics}
  resourcePolicy:
    containerPolicies:
      - {containerName: collector, minAllowed: {memory: 1500M}}
