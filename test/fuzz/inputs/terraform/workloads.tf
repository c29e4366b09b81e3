resource "kubernetes_job_v1" "a" {
  for_each = toset(["a"])
  metadata { name = each.key }
  spec {
    template {
      spec {
        container {
          resources { requests = { cpu = 1, memory = var.unset } }
        }
      }
    }
  }
}

resource "helm_release" "a" {
  chart  = "./chart"
  values = [yamlencode({ a = kubernetes_job_v1.a["a"].metadata[0].name }), "b: ${var.unset}"]
  set    = [{ name = "a\\.b[1].c", value = "{x,1}" }]
}

resource "kubectl_manifest" "a" {
  yaml_body = <<-YAML
    apiVersion: karpenter.sh/v1
    kind: NodePool
    metadata: {name: a}
    spec: {template: {spec: {}}, limits: {cpu: ${var.unset}}}
  YAML
}
