apiVersion: v1
kind: Namespace
metadata:
  name: podberth
  labels:
    pod-security.kubernetes.io/enforce: restricted
