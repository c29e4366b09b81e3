- case: an annotation declares that it must finish
  policy: {}
  pools: &mixed [{name: cheap, spot: true, labels: {tier: spot}}, {name: steady, labels: {tier: steady}}]
  objects: [{Job: {annotations: &hold {karpenter.sh/do-not-disrupt: "true"}}}]
  fires: [{severity: warning, says: spot nodes in cheap}]
- case: it keeps off the spot pool
  policy: {}
  pools: *mixed
  objects: [{Job: {annotations: *hold, pod: {nodeSelector: {tier: steady}}}}]
- case: AKS taints its spot pools
  policy: {provider: aks}
  pools: *mixed
  objects: [{Job: {annotations: *hold}}]
- case: it asks for spot, which needs no pools to see
  policy: {}
  objects: [{Job: {annotations: *hold, pod: {nodeSelector: {cloud.google.com/gke-spot: "true"}}}}]
  fires: [{says: asks for spot}]
