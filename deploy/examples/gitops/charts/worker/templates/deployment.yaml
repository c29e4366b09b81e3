apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
spec:
  selector:
    matchLabels: {app: {{ quote .Release.Name }} }
  template:
    metadata:
      labels: {app: {{ quote .Release.Name }} }
    spec:
      nodeSelector: {{ toJson .Values.nodeSelector }}
      containers:
        - {name: worker, image: example.com/worker:1.0}
