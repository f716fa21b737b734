image: my-agent:1.0
replicas: 1
strategy: Recreate

memcar:
  image:
    repository: memcar
  api:
    socket: true
  policy:
    toml: |
      [policies.default]
      sessions.delete_after = "90d"
