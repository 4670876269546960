apiVersion: v2
name: kubeleague
description: The operator that trains self-play leagues on Kubernetes
type: application
version: 0.1.0
appVersion: 0.1.0
