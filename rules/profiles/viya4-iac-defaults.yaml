# Not a profile: the values that the viya4-iac Terraform projects use for what a tfvars file leaves out.
classes:
  cas: &cas
    node_labels: {workload.sas.com/class: cas}
    node_taints: ["workload.sas.com/class=cas:NoSchedule"]
  compute: &compute
    node_labels: {workload.sas.com/class: compute, launcher.sas.com/prepullImage: sas-programming-environment}
    node_taints: ["workload.sas.com/class=compute:NoSchedule"]
  stateless: &stateless
    node_labels: {workload.sas.com/class: stateless}
    node_taints: ["workload.sas.com/class=stateless:NoSchedule"]
  stateful: &stateful
    node_labels: {workload.sas.com/class: stateful}
    node_taints: ["workload.sas.com/class=stateful:NoSchedule"]
azure:
  default_nodepool_max_pods: 110
  default_nodepool_availability_zones: ["1"]
  node_pools_availability_zone: "1"
  default_nodepool_vm_type: Standard_E8s_v5
  default_nodepool_min_nodes: 1
  default_nodepool_max_nodes: 5
  node_pools:
    cas: {<<: *cas, machine_type: Standard_E16ds_v5, max_pods: 110, min_nodes: 0, max_nodes: 5}
    compute: {<<: *compute, machine_type: Standard_D4ds_v5, max_pods: 110, min_nodes: 1, max_nodes: 5}
    stateless: {<<: *stateless, machine_type: Standard_D4s_v5, max_pods: 110, min_nodes: 0, max_nodes: 5}
    stateful: {<<: *stateful, machine_type: Standard_D4s_v5, max_pods: 110, min_nodes: 0, max_nodes: 3}
aws:
  default_nodepool_vm_type: r6in.2xlarge
  default_nodepool_min_nodes: 1
  default_nodepool_max_nodes: 5
  default_nodepool_labels: {kubernetes.azure.com/mode: system}
  node_pools:
    cas: {<<: *cas, vm_type: r6idn.2xlarge, min_nodes: 1, max_nodes: 5}
    compute: {<<: *compute, vm_type: m6idn.xlarge, min_nodes: 1, max_nodes: 5}
    stateless: {<<: *stateless, vm_type: m6in.xlarge, min_nodes: 1, max_nodes: 5}
    stateful: {<<: *stateful, vm_type: m6in.xlarge, min_nodes: 1, max_nodes: 3}
gcp:
  default_nodepool_vm_type: n2-highmem-8
  default_nodepool_min_nodes: 1
  default_nodepool_max_nodes: 5
  node_pools:
    cas: {<<: *cas, vm_type: n2-highmem-16, min_nodes: 1, max_nodes: 5}
    compute: {<<: *compute, vm_type: n2-highmem-4, min_nodes: 1, max_nodes: 1}
    stateless: {<<: *stateless, vm_type: n2-highmem-4, min_nodes: 1, max_nodes: 4}
    stateful: {<<: *stateful, vm_type: n2-highmem-4, min_nodes: 1, max_nodes: 2}
