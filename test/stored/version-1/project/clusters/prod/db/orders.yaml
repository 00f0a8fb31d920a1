expiresAt: "2999-01-01T00:00:00Z"
values:
  size: 5Gi
