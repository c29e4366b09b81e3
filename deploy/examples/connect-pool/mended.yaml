# The spawner of broken.yaml, moved to the stateless class before its pool goes.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: spawner
spec:
  selector:
    matchLabels: {app: spawner}
  template:
    metadata:
      labels: {app: spawner, workload.sas.com/class: stateless}
    spec:
      tolerations:
        - {key: workload.sas.com/class, value: stateless, effect: NoSchedule}
        - {key: workload.sas.com/class, value: stateful, effect: NoSchedule}
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchExpressions: [{key: kubernetes.azure.com/mode, operator: NotIn, values: [system]}]
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              preference:
                matchExpressions: [{key: workload.sas.com/class, operator: In, values: [stateless]}]
      containers:
        - name: app
          image: example.com/spawner
          resources:
            limits: {cpu: 500m, memory: 512Mi}
