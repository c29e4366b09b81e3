# The 3G limit looks like headroom, but Autopilot lowers it to the request. The VPA then sizes for the typical node.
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
            requests: {cpu: 100m, memory: 200M}
            limits: {cpu: 100m, memory: 3G}
---
apiVersion: autoscaling.k8s.io/v1
kind: VerticalPodAutoscaler
metadata:
  name: metrics
spec:
  targetRef: {apiVersion: apps/v1, kind: DaemonSet, name: metrics}
