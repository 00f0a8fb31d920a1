{{- if .Values.createNamespace }}
apiVersion: v1
kind: Namespace
metadata:
  name: workers
  annotations:
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
{{- end }}
{{- range .Values.workers }}
{{- $config := printf "[\"%s-config\",[[\"LOG_LEVEL\",\"info\",null],[\"QUEUE\",%q,null]]]" .name .queue }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .name }}-config
  namespace: workers
  labels:
    cdk8s-fleet/template: worker
    cdk8s-fleet/instance: {{ .name }}
data:
  LOG_LEVEL: info
  QUEUE: {{ quote .queue }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .name }}
  namespace: workers
  labels:
    cdk8s-fleet/template: worker
    cdk8s-fleet/instance: {{ .name }}
spec:
  replicas: {{ .replicas }}
  selector:
    matchLabels:
      cdk8s-fleet/deployment: {{ .name }}
  template:
    metadata:
      labels:
        cdk8s-fleet/deployment: {{ .name }}
      annotations:
        cdk8s-fleet/config-hash: {{ sha256sum $config | trunc 16 | quote }}
    spec:
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: main
          image: registry.example.com/worker:1.4.2
          ports:
            - containerPort: 8080
          env:
            - name: CLUSTER
              value: {{ quote $.Values.cluster }}
          envFrom:
            - configMapRef:
                name: {{ .name }}-config
          resources:
            requests:
              cpu: 100m
              memory: 128Mi
            limits:
              memory: 256Mi
          readinessProbe:
            httpGet:
              path: /ready
              port: 8080
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
                - ALL
---
apiVersion: v1
kind: Service
metadata:
  name: {{ .name }}
  namespace: workers
  labels:
    cdk8s-fleet/template: worker
    cdk8s-fleet/instance: {{ .name }}
spec:
  selector:
    cdk8s-fleet/deployment: {{ .name }}
  ports:
    - port: 8080
      targetPort: 8080
{{- end }}
