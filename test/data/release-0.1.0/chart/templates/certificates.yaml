{{- $name := include "podberth.name" . }}
{{- if eq .Values.certificates.source "builtin" }}
{{- /* Made empty here, since the right to create a Secret cannot be limited to one name. */}}
apiVersion: v1
kind: Secret
metadata:
  {{- include "podberth.metadata" (dict "root" . "suffix" "-tls") | nindent 2 }}
type: Opaque
{{- else if eq .Values.certificates.source "cert-manager" }}
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  {{- include "podberth.metadata" (dict "root" .) | nindent 2 }}
spec:
  secretName: {{ include "podberth.secret" . }}
  dnsNames: [{{ $name }}.{{ .Release.Namespace }}.svc]
  privateKey: {algorithm: ECDSA, rotationPolicy: Always}
  issuerRef: {{ default (dict "name" (printf "%s-ca" $name)) .Values.certificates.issuerRef | toJson }}
{{- if not .Values.certificates.issuerRef }}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  {{- include "podberth.metadata" (dict "root" . "suffix" "-self-signed") | nindent 2 }}
spec:
  selfSigned: {}
---
{{- /* A long-lived CA in between, so that renewing the serving certificate does not change caBundle. */}}
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  {{- include "podberth.metadata" (dict "root" . "suffix" "-ca") | nindent 2 }}
spec:
  isCA: true
  commonName: {{ $name }}-ca
  secretName: {{ $name }}-ca
  duration: 87600h
  privateKey: {algorithm: ECDSA, rotationPolicy: Never}
  issuerRef: {name: {{ $name }}-self-signed}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  {{- include "podberth.metadata" (dict "root" . "suffix" "-ca") | nindent 2 }}
spec:
  ca: {secretName: {{ $name }}-ca}
{{- end }}
{{- end }}
