- name: try
  values: { token: not-a-real-token }
  patches:
    - target: { kind: Deployment }
      patch: { spec: { minReadySeconds: 5 } }
