{{- if .Values.metrics.serviceMonitor }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "podberth.metadata" (dict "root" . "labels" .Values.metrics.labels) | nindent 2 }}
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: podberth, app.kubernetes.io/instance: {{ .Release.Name | quote }}}
  endpoints:
    - port: https
      scheme: https
      tlsConfig:
        serverName: {{ include "podberth.name" . }}.{{ .Release.Namespace }}.svc
        ca:
          {{- if eq .Values.certificates.source "secret" }}
          configMap: {name: {{ include "podberth.name" . }}, key: serving-ca.crt}
          {{- else }}
          secret: {name: {{ include "podberth.secret" . | quote }}, key: ca.crt}
          {{- end }}
{{- end }}
{{- if .Values.metrics.prometheusRule }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "podberth.metadata" (dict "root" . "labels" .Values.metrics.labels) | nindent 2 }}
spec:
  {{- .Files.Get "alerts.yaml" | nindent 2 }}
{{- end }}
