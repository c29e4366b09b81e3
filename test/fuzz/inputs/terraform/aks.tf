variable "pools" {
  type = map(object({
    size   = optional(string, "Standard_D4s_v5")
    most   = number
    taints = optional(list(string), [])
  }))
  default = {
    web   = { most = 3 }
    batch = { most = 9, size = "Standard_E8s_v5", taints = ["team=batch:NoSchedule"] }
  }
}

locals {
  domain = "example.com"
  common = { owner = "shop" }
}

resource "azurerm_kubernetes_cluster" "main" {
  default_node_pool {
    name                         = "system"
    vm_size                      = "Standard_D2s_v5"
    node_count                   = 2
    only_critical_addons_enabled = true
  }
}

resource "azurerm_kubernetes_cluster_node_pool" "each" {
  for_each             = var.pools
  name                 = each.key
  vm_size              = each.value.size
  auto_scaling_enabled = true
  min_count            = try(each.value["least"], 0)
  max_count            = lookup(each.value, "most", 1)
  node_taints          = each.value.taints
  node_labels          = merge(local.common, { "${local.domain}/pool" = "for-${each.key}" })
}
