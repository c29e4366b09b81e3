apiVersion: batch/v1
kind: Job
metadata:
  annotations:
    karpenter.sh/do-not-evict: 'true' # old
    cluster-autoscaler.kubernetes.io/safe-to-evict: "false"
spec:
  template:
    metadata: {labels: {workload.sas.com/class: cas, }}
    spec:
      affinity: ~
      tolerations: &unused
      - {key: workload.sas.com/class, value: compute}
        # deeper
      containers:
      - resources:
          requests: {}
          limits: {cpu: 1, memory: 1Gi}
        name: |
          app
