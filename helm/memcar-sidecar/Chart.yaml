apiVersion: v2
name: memcar-sidecar
description: Named templates that add memcar to a pod as a native sidecar
type: library
version: 0.1.0
appVersion: 0.1.0
