# Healthy on pools.yaml. With the connect pool drained, taints close four pools to the spawner and its NotIn the fifth.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: spawner
spec:
  selector:
    matchLabels: {app: spawner}
  template:
    metadata:
      labels: {app: spawner, workload.sas.com/class: connect}
    spec:
      tolerations:
        - {key: workload.sas.com/class, value: connect, effect: NoSchedule}
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchExpressions: [{key: kubernetes.azure.com/mode, operator: NotIn, values: [system]}]
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              preference:
                matchExpressions: [{key: workload.sas.com/class, operator: In, values: [connect]}]
      containers:
        - name: app
          image: example.com/spawner
          resources:
            limits: {cpu: 500m, memory: 512Mi}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: portal
spec:
  selector:
    matchLabels: {app: portal}
  template:
    metadata:
      labels: {app: portal, workload.sas.com/class: stateless}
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
          image: example.com/portal
          resources:
            limits: {cpu: 1, memory: 1Gi}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: broker
spec:
  selector:
    matchLabels: {app: broker}
  template:
    metadata:
      labels: {app: broker, workload.sas.com/class: stateful}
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
                matchExpressions: [{key: workload.sas.com/class, operator: In, values: [stateful]}]
      containers:
        - name: app
          image: example.com/broker
          resources:
            limits: {cpu: 1, memory: 2Gi}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: engine
spec:
  selector:
    matchLabels: {app: engine}
  template:
    metadata:
      labels: {app: engine, workload.sas.com/class: cas}
      annotations: {cluster-autoscaler.kubernetes.io/safe-to-evict: "false"}
    spec:
      tolerations:
        - {key: workload.sas.com/class, value: cas, effect: NoSchedule}
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchExpressions: [{key: kubernetes.azure.com/mode, operator: NotIn, values: [system]}]
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              preference:
                matchExpressions: [{key: workload.sas.com/class, operator: In, values: [cas]}]
      containers:
        - name: app
          image: example.com/engine
          resources:
            limits: {cpu: 8, memory: 64Gi}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: forecast
spec:
  template:
    metadata:
      labels: {app: forecast, workload.sas.com/class: compute}
      annotations: {cluster-autoscaler.kubernetes.io/safe-to-evict: "false"}
    spec:
      restartPolicy: Never
      tolerations:
        - {key: workload.sas.com/class, value: compute, effect: NoSchedule}
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchExpressions: [{key: kubernetes.azure.com/mode, operator: NotIn, values: [system]}]
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              preference:
                matchExpressions: [{key: workload.sas.com/class, operator: In, values: [compute]}]
      containers:
        - name: app
          image: example.com/forecast
          resources:
            limits: {cpu: 2, memory: 8Gi}
