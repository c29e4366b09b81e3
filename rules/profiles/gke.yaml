# Google Kubernetes Engine, Standard mode.
version: 1
provider: gke
