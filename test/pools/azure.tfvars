/* viya4-iac-azure */
location = "eastus2" // a comment
password = "${join("", ["a", "}"])}"
notes    = <<-TEXT
  node_pools = {}
  TEXT
default_nodepool_min_nodes = 2
node_pools = {
  cas = {
    "machine_type" = "Standard_E16ds_v5"
    min_nodes      = "1", max_nodes: 2
    node_taints    = ["workload.sas.com/class=cas:NoSchedule",]
    node_labels    = { "workload.sas.com/class" = "cas" }
  }
  cheap = { machine_type = "Standard_D8s_v5", min_nodes = 0, max_nodes = 9, community_priority = "Spot" }
}
