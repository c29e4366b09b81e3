apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "podberth.metadata" (dict "root" .) | nindent 2 }}
data:
  {{- $files := dict "policy.yaml" (merge (deepCopy .Values.policy) (dict "version" 1) | toYaml | printf "%s\n") }}
  {{- with .Values.certificates.clientCA }}
  {{- $_ := set $files "client-ca.crt" . }}
  {{- end }}
  {{- if and .Values.metrics.serviceMonitor (eq .Values.certificates.source "secret") }}
  {{- $_ := set $files "serving-ca.crt" .Values.certificates.caBundle }}
  {{- end }}
  {{- merge $files .Values.policyFiles | toYaml | nindent 2 }}
