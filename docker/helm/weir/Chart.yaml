apiVersion: v2
name: weir
description: Spark SQL over streams, exactly once
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.25.0-0"
