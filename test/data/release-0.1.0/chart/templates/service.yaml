apiVersion: v1
kind: Service
metadata:
  {{- include "podberth.metadata" (dict "root" .) | nindent 2 }}
spec:
  selector:
    {{- include "podberth.selector" . | nindent 4 }}
  ports:
    - {name: https, port: 443, targetPort: https}
