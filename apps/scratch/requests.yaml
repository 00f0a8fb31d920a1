# What a cluster needs for scratch pods on request. Apply it once: kubectl apply -f apps/scratch/requests.yaml
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: scratches.example.com
spec:
  group: example.com
  scope: Namespaced
  names: { kind: Scratch, plural: scratches, singular: scratch }
  versions:
    - name: v1
      served: true
      storage: true
      subresources: { status: {} }
      additionalPrinterColumns:
        - { name: Phase, type: string, jsonPath: .status.phase }
        - { name: Port, type: integer, jsonPath: .status.nodePort }
        - { name: Expires, type: string, jsonPath: .status.expiresAt }
        - { name: Message, type: string, jsonPath: .status.message }
      schema:
        openAPIV3Schema:
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              required: [keys]
              properties:
                keys:
                  description: The OpenSSH public keys that may log in, one a line.
                  type: string
                  maxLength: 16384
                  # Other users can read a request, so a private key must not even be stored.
                  x-kubernetes-validations:
                    - rule: "!self.contains('PRIVATE KEY') && !self.contains('PuTTY-User-Key-File')"
                      message: "this is a private key: give the .pub file instead"
                ttl:
                  description: How long the pod lives, such as 90m or 2h.
                  type: string
                  maxLength: 32
                  default: 1h
            status:
              type: object
              properties:
                phase: { type: string, enum: [Accepted, Refused] }
                message: { type: string }
                instance: { type: string }
                nodePort: { type: integer }
                expiresAt: { type: string }
---
apiVersion: v1
kind: Namespace
metadata:
  name: scratch-requests
---
# Users may not update a request, so that nobody can put their key into another's pod.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: { name: scratch-user, namespace: scratch-requests }
rules:
  - { apiGroups: [example.com], resources: [scratches], verbs: [create, get, list, watch, delete] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: { name: scratch-user, namespace: scratch-requests }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: scratch-user }
subjects:
  - { apiGroup: rbac.authorization.k8s.io, kind: Group, name: developers }
---
# All that `reconcile` needs for this source. The cluster's engine makes the pods, from dist/.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: { name: fleet, namespace: scratch-requests }
rules:
  - { apiGroups: [example.com], resources: [scratches], verbs: [list, watch, delete] }
  - { apiGroups: [example.com], resources: [scratches/status], verbs: [get, patch] }
---
apiVersion: v1
kind: ServiceAccount
metadata: { name: fleet, namespace: scratch-requests }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: { name: fleet, namespace: scratch-requests }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: fleet }
subjects:
  - { kind: ServiceAccount, name: fleet, namespace: scratch-requests }
