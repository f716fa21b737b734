apiVersion: v2
name: sample
description: An ordinary Deployment that has gained memcar through the named templates
version: 0.1.0
kubeVersion: ">=1.29.0-0"
dependencies:
  - name: memcar-sidecar
    alias: memcar
    version: 0.1.0
    repository: file://../memcar-sidecar
