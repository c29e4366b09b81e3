- case: a workload with no class
  policy: {extends: [sas-viya]}
  objects: [{Deployment: {}}]
  fires: [{at: /spec/template/metadata/labels, severity: warning}]
- case: no classes are declared
  policy: {}
  objects: [{Deployment: {}}]
- case: the label sits on the object alone
  policy: {classes: {free: {taints: [], affinity: none}}}
  objects: [{PodTemplate: {metadata: {labels: {podberth.io/class: free}}}}]
- case: the policy assigns one, to a CronJob through its Jobs
  policy: {classes: {etl: {taints: [], affinity: none, assign: [{namespace: etl-.*, kind: Job}]}}}
  objects: [{CronJob: {namespace: etl-1}}]
- case: an assignment matches whole names only
  policy: {classes: {etl: {assign: [{namespace: etl}]}}}
  objects: [{Job: {namespace: etl-1}}]
  fires: [{}]
- case: a pod that cannot carry labels is not blamed
  policy: {extends: [sas-viya]}
  objects:
    - apiVersion: postgres-operator.crunchydata.com/v1beta1
      kind: PostgresCluster
      metadata: {name: db}
      spec: {backups: {pgbackrest: {repoHost: {tolerations: []}}}}
- case: a workload that picks its nodes needs no class
  policy: {extends: [sas-viya]}
  objects:
    - Deployment: {pod: {nodeSelector: {workload.sas.com/class: stateless}}}
    - DaemonSet: {name: agent}
- case: naming an operating system picks no pool
  policy: {extends: [sas-viya]}
  objects: [{Deployment: {pod: {nodeSelector: {kubernetes.io/os: linux}}}}]
  fires: [{}]
