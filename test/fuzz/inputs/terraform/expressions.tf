variable "groups" {
  type = map(object({
    size   = optional(string, "small")
    most   = number
    spot   = optional(bool)
    gpu    = optional(object({ count = optional(number, 1) }), {})
    taints = optional(list(string), [])
  }))
  default = { web = { most = "3", spot = "true" }, batch = { most = 9, size = 8, taints = ["a", 1], extra = 1 } }
}
variable "zones" {
  type    = set(string)
  default = ["c", "a", "c", 2]
}
variable "none" {
  type    = list(string)
  default = null
}
variable "mixed" {
  type    = map(any)
  default = { a = 1, b = "x", c = true }
}
locals {
  flush = <<-TEXT
      one ${var.groups.web.size}

        two $${kept} %%{kept}
      %{ for zone in var.zones ~}
      - ${zone}
      %{ endfor ~}
    TEXT
  plain = <<TEXT
  a\n "b"
%{ if var.none == null }yes%{ else }no%{ endif }
TEXT
}
resource "aws_eks_node_group" "a" {
  labels = {
    e0 = try(jsonencode(base64encode("a,b,,c")), "")
    e1 = try(jsonencode(alltrue([alltrue([false, "true"]), "true"])), "")
    e2 = try(jsonencode([for n in [for n in values(var.groups)[*].most : n * (0 + -2)] : { size = trimsuffix("${"true"}!", "b"), most = n }]), "")
    e3 = try(jsonencode(merge(merge(merge([var.mixed, { a = "x", b = "y" }]...), null, { c = upper("c") }), null, { c = trimprefix(replace("q\"\\\t", "/([a-z])(-?)/", "$2$${1}_"), "a") })), "")
    e4 = try(jsonencode(reverse(tolist([{ size = "a", most = 1 }, { size = "b", most = 2 }]))), "")
    e5 = try(jsonencode(strcontains(element(["b", "a", "b"], 2), "a")), "")
    e6 = try(jsonencode(can(regex("^[a-z]+$", "A b"))), "")
    e7 = try(jsonencode(element([], 0)), "")
    e8 = try(jsonencode(split(",", join("", setsubtract(toset([]), var.groups.batch.taints), [10, 9, 10]))), "")
    e9 = try(jsonencode(format("%[2]s %[1]x", 255, var.mixed.a)), "")
    e10 = try(jsonencode(((tolist(toset(["b", "a"])) == [var.groups.batch.size, "12"]) ? merge({}, { a = "b", ("c") = "a,b,,c" }) : { "web" : "z" })), "")
    e11 = try(jsonencode(can(regex("^[a-z]+$", "$${x}"))), "")
    e12 = try(jsonencode(toset(["b", "a", "b"])), "")
    e13 = try(jsonencode(tolist(["a,b,,c", reverse([{ size = "a", most = 1 }, { size = "b", most = 2 }])[0].most, ("<&>" == "é")])), "")
    e14 = try(jsonencode(tolist([for n in [10, 9, 10] : { size = local.plain, most = n }])), "")
    e15 = try(jsonencode(abs(-2)), "")
    e16 = try(jsonencode("a %{ if !anytrue([false]) }b%{ else } c %{ endif }"), "")
    e17 = try(jsonencode([for n in [{ size = "a", most = 1 }, { size = "b", most = 2 }][*].most : { size = "<&>", most = n }]), "")
    e18 = try(jsonencode(trimsuffix("<&>", "a")), "")
    e19 = try(jsonencode(setintersection(setunion((false ? toset([]) : var.groups.web.taints), var.groups.web.taints), setunion(toset(["b", "a"]), ["a", ""]))), "")
    e20 = try(jsonencode(((can(var.groups.batch.taints[3]) ? range(6, 0, -2) : regexall("[a-z]+", "<&>")) == ["b", "a", "b"])), "")
    e21 = try(jsonencode(regex("[a-z]+", lower("A b"))), "")
    e22 = try(jsonencode([for n in range(3) : n * (tonumber("\u0041\n") % 3)]), "")
    e23 = try(jsonencode(lookup(var.groups, "b", null)), "")
    e24 = try(jsonencode((2 >= 2)), "")
    e25 = try(jsonencode(replace(basename("a/${"web"}/"), "web", "<&>")), "")
    e26 = try(jsonencode(regexall("[a-z]+", try(tomap({ c = "1" })["web"], var.groups.batch.taints[1], "none"))), "")
    e27 = try(jsonencode(lower("A b")), "")
    e28 = try(jsonencode([("2" * (1e2 / 4)), 7]), "")
    e29 = try(jsonencode(merge([tomap({ a = var.groups.batch.size, b = (7 % 3) }), tomap({ c = "1" })]...)), "")
    e30 = try(jsonencode(((3 % 3) / 4)), "")
    e31 = try(jsonencode([for k, v in setsubtract(var.zones, distinct(["b", "a", "b"])) : k]), "")
    e32 = try(jsonencode(endswith(jsonencode(var.groups), "c")), "")
    e33 = try(jsonencode([var.groups.web.most, (0 - var.groups.web.gpu.count * 0.5)]), "")
    e34 = try(jsonencode({ for x in [for k, v in { "web" : "z" } : "${k}=${v}"] : x => x }), "")
    e35 = try(jsonencode(flatten([tolist(var.zones), [toset(["b", "a"]), "\u0041\n"]])), "")
    e36 = try(jsonencode(replace("12", "/b*/", "-")), "")
    e37 = try(jsonencode({ "${"a"}-x" = "%{ for k, v in { a = "x", b = "y" } ~} ${k}:${v} %{ endfor }" }), "")
    e38 = try(jsonencode(merge([{ "web" : "z" }, { "web" : "z" }]...)), "")
    e39 = try(jsonencode(setunion(toset(["b", "a", "b"]), [])), "")
  }
}
