apiVersion: v1
kind: ConfigMap
metadata:
  name: web
data:
  limit: {{ .Values.limit | quote }}
