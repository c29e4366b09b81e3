# Each job takes two hours. The queue's scaler spares busy workers; the node autoscaler and the spot market do not.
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
    spec:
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
