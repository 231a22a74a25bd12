apiVersion: v2
name: skirmish
description: Skirmish lobbies and battle nodes, on a PostgreSQL server of your own
type: application
version: 0.1.0
# Nodes take their port from the pod-index label and the StatefulSet's first ordinal.
kubeVersion: ">=1.28.0-0"
