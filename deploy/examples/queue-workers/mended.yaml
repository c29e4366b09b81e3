# The annotation stops the node autoscaler, the selector avoids spot nodes, and the grace period outlasts a drain.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: transcoder
spec:
  selector:
    matchLabels: {app: transcoder}
  template:
    metadata:
      labels: {app: transcoder}
      annotations:
        cluster-autoscaler.kubernetes.io/safe-to-evict: "false"
    spec:
      terminationGracePeriodSeconds: 7500
      nodeSelector:
        eks.amazonaws.com/capacityType: ON_DEMAND
      containers:
        - name: worker
          image: example.com/transcoder
          resources:
            limits: {cpu: 2, memory: 4Gi}
---
apiVersion: k8s.practo.dev/v1
kind: WorkerPodAutoScaler
metadata:
  name: transcoder
spec:
  deploymentName: transcoder
  queueURI: https://queue.example.com/videos
  targetMessagesPerWorker: 1
  minReplicas: 0
  maxReplicas: 40
  secondsToProcessOneJob: 7200
  maxDisruption: 0%
