resource "google_container_node_pool" "gpu" {
  name     = "gpu"
  location = "europe-west1"
  autoscaling {
    max_node_count = 2
  }
  node_config {
    machine_type = "g2-standard-8"
    dynamic "taint" {
      for_each = toset(["a", "b"])
      iterator = one
      content {
        key    = "only-${one.key}"
        value  = one.value
        effect = "NO_SCHEDULE"
      }
    }
  }
}
