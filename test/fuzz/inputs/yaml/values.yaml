global: {tolerations: [{operator: Exists}]}
web: {replicas: 2, nodeSelector: "pool=a", resources: {requests: {cpu: 1}, limits: {memory: 1Gi}}}
singleuser:
  profileList:
    - slug: large
      profile_options: {size: {choices: {few: {kubespawner_override: {mem_guarantee: 1G}}}}}
agents: |
  kubernetes:
    templates: [{name: a, yaml: "spec: {nodeSelector: {pool: a}}", containers: [{resourceRequestCpu: 1}]}]
