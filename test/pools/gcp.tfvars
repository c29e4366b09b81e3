nodepools_locations = "us-east1-b,us-east1-c"
node_pools = {
  ml = { vm_type = "n1-standard-8", min_nodes = 0, max_nodes = 2, accelerator_count = 2, accelerator_type = "nvidia-tesla-t4" }
}
