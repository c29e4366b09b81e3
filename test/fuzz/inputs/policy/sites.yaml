classes: {a: {qos: Guaranteed, affinity: required, evictable: false}}
podTemplates:
  - {kind: Pod, paths: [spec], shape: fields, containers: ["containers[]"], defaults: [metadata], overlays: [spec], replicas: [a], lifetime: daemon, embedded: kind}
