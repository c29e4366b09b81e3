# Google Kubernetes Engine, Autopilot mode. Bursting is assumed off, which is the case that kills pods.
version: 1
extends: [gke]
autoscaler: cluster-autoscaler
autopilot: {bursting: false}
