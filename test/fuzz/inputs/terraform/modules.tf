module "eks" {
  source                          = "terraform-aws-modules/eks/aws"
  eks_managed_node_group_defaults = { instance_types = ["m5.xlarge"] }
  eks_managed_node_groups = {
    plain = {}
    build = {
      max_size      = 7
      capacity_type = "SPOT"
      taints        = { ci = { key = "team", value = "ci", effect = "NO_SCHEDULE" } }
      user_data     = <<-TEXT
        echo "${var.unset}" }
      TEXT
    }
  }
}

module "gke" {
  source            = "terraform-google-modules/kubernetes-engine/google//modules/private-cluster"
  zones             = ["europe-west1-b", "europe-west1-c"]
  node_pools        = [{ name = "data", machine_type = "n2-highmem-8", max_count = 4 }]
  node_pools_labels = { all = { owner = "shop" }, data = { role = "data" } }
  node_pools_taints = { data = [{ key = "role", value = "data", effect = "NO_SCHEDULE" }] }
}
