# pools.yaml without the connect pool.
pools:
  - name: system
    machineType: Standard_D4s_v5
    labels: {kubernetes.azure.com/mode: system}
    minNodes: 2
    maxNodes: 3
  - name: cas
    machineType: Standard_E16ds_v5
    labels: {workload.sas.com/class: cas}
    taints: ["workload.sas.com/class=cas:NoSchedule"]
    minNodes: 1
    maxNodes: 3
  - name: compute
    machineType: Standard_E8ds_v5
    labels: {workload.sas.com/class: compute}
    taints: ["workload.sas.com/class=compute:NoSchedule"]
    minNodes: 1
    maxNodes: 5
  - name: stateful
    machineType: Standard_D8s_v5
    labels: {workload.sas.com/class: stateful}
    taints: ["workload.sas.com/class=stateful:NoSchedule"]
    minNodes: 1
    maxNodes: 3
  - name: stateless
    machineType: Standard_D8s_v5
    labels: {workload.sas.com/class: stateless}
    taints: ["workload.sas.com/class=stateless:NoSchedule"]
    minNodes: 1
    maxNodes: 5
