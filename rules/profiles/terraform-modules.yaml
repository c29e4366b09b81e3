# Terraform modules that are not in the checkout, and whose resources podberth does not know. Each pattern is sought
# anywhere in a module's source, whatever its case.

# These make no nodes, whatever else holds.
makeNoNodes:
  - (^|[^a-z])(iam|irsa|vpc|kms|rds|aurora|elasticache|redis|msk|ecs|emr|route53|acm)([^a-z]|$)
  - //modules/(karpenter|aws-auth|hybrid-node-role|capability|_user_data)
  - //modules/(auth|workload-identity|binary-authorization|fleet-|acm|asm|services)
  - pod-identity

# A module may make nodes if its source or its name says so, or if it is given one of these inputs.
sources:
  - node.?(pool|group)
  - karpenter
  - fargate
  - cluster
  - /(eks|aks|gke|kubernetes-engine)/[a-z]+(\?.*)?$
  - -(eks|aks|gke)(\.git.*|\?.*)?$
names:
  - node.?(pool|group)
inputs: [instance_types, node_pools, node_groups, enable_karpenter]
