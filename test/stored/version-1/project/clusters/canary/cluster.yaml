labels: { env: canary }
delivery:
  engine: argo
  split: template
