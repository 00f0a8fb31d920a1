labels: { env: prod }
kubernetesVersion: "1.33"
defaults:
  web: { replicas: 2 }
