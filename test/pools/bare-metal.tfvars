node_pools = {
  control_plane = { count = 3, cpus = 2, memory = 4096 }
  system        = { ip_addresses = ["192.0.2.1", "192.0.2.2"], node_labels = { "kubernetes.azure.com/mode" = "system" } }
}
