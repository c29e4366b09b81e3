apiVersion: apps/v1
kind: Deployment
metadata: {name: trainer}
spec:
  selector:
    matchLabels: {app: trainer}
  template:
    metadata:
      labels: {app: trainer}
    spec:
      nodeSelector: {team: ml}
      tolerations:
        - {key: team, value: ml, effect: NoSchedule}
      containers:
        - name: trainer
          image: example.com/trainer
          resources:
            requests: {cpu: 2, memory: 8Gi}
