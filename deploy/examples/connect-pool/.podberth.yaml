extends: [sas-viya]
pools:
  - from: pools-drained.yaml
