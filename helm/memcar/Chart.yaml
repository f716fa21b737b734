apiVersion: v2
name: memcar
description: Runs an agent's image with memcar, a memory sidecar
version: 0.1.0
appVersion: 0.1.0
# Native sidecars are on by default from 1.29.
kubeVersion: ">=1.29.0-0"
dependencies:
  - name: memcar-sidecar
    alias: memcar
    version: 0.1.0
    repository: file://../memcar-sidecar
