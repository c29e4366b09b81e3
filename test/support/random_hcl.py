"""Seeded Terraform expressions. Most are well typed, and some fail on purpose."""

import random
import re

VARIABLES = """
variable "pools" {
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
      one ${var.pools.web.size}

        two $${kept} %%{kept}
      %{ for zone in var.zones ~}
      - ${zone}
      %{ endfor ~}
    TEXT
  plain = <<TEXT
  a\\n "b"
%{ if var.none == null }yes%{ else }no%{ endif }
TEXT
}
"""

TEXTS = ['""', '"a"', '"b"', '"web"', '"a-b_c"', '"A b"', '" x "', '"12"', '"a,b,,c"', '"<&>"', '"é"', '"$${x}"']
LEAVES = {
    "N": ["0", "1", "2", "3", "7", "10", "-2", "0.5", "2.25", "1e2", "var.pools.web.most", "var.pools.web.gpu.count"],
    "I": ["0", "1", "2", "1", "0", "3", "-1"],
    "B": ["true", "false", "var.pools.web.spot", '"true"'],
    "S": [*TEXTS, "local.flush", "local.plain", "var.pools.batch.size", "var.mixed.a", r'"q\"\\\t"', r'"\u0041\n"'],
    "K": ['"a"', '"b"', '"web"', '"c"'],
    "L": ["[]", '["b", "a", "b"]', '["a", ""]', "var.pools.batch.taints", "var.pools.web.taints", "tolist(var.zones)"],
    "T": ["var.zones", 'toset(["b", "a"])', "toset([])"],
    "R": ["[3, 1, 2]", "range(3)", "[10, 9, 10]"],
    "M": ["{}", '{ a = "x", b = "y" }', '{ "web" : "z" }', "var.mixed", 'tomap({ c = "1" })'],
    "O": ["values(var.pools)", '[{ size = "a", most = 1 }, { size = "b", most = 2 }]'],
    "A": ["null", "var.none", "var.pools", "var.pools.batch.spot"],
}
# In each form, a capital between angle brackets stands for an expression of that type.
FORMS = {
    "N": """(<N> + <N>) ; (<N> - <N> * <N>) ; (<N> / 4) ; (<N> % 3) ; -(<N> + 11) ; ceil(<N> / 3) ; floor(<N> * 0.37) ;
        abs(<N>) ; max(<N>, <N>) ; min(<R>...) ; sum(<R>) ; length(<L>) ; length(<M>) ; length(<K>) ; signum(<I>) ;
        pow(<N>, 2) ; parseint("ff", 16) ; tonumber(<S>) ; ("2" * <N>) ; (<B> ? <N> : <N>) ; <R>[<I>] ;
        index(<L>, <K>) ; <O>[0].most ; var.pools[<K>].most ; element(<R>, <I>)""",
    "B": """(<N> < <N>) ; (<N> >= <N>) ; (<N> + 1 > <N> || <B> && <B>) ; (<S> == <S>) ; (<A> != <A>) ; !<B> ;
        (<L> == <L>) ; (<M> == <M>) ; (<B> && <B>) ; (<B> || <B>) ; contains(<L>, <K>) ; contains(<T>, <S>) ;
        startswith(<S>, <K>) ; endswith(<S>, <K>) ; strcontains(<S>, <K>) ; alltrue([<B>, <B>]) ; anytrue([<B>]) ;
        can(<M>.a) ; can(<L>[<I>]) ; can(regex("^[a-z]+$", <S>)) ; tobool(<S>) ; (<A> == null)""",
    "S": r""""${<S>}-${<N>}" ; "${<B>}!" ; "a %{ if <B> }b%{ else } c %{ endif }" ; " a ${~ <S> ~} b" ;
        "%{ for i, x in <L> }${i}=${x} %{~ endfor }" ; "%{ for k, v in <M> ~} ${k}:${v} %{ endfor }" ;
        (<B> ? <S> : <N>) ; upper(<K>) ; lower("A b") ; title("a b_c d-e") ; trimspace(<S>) ; trim(<S>, "a ") ;
        trimprefix(<S>, <K>) ; trimsuffix(<S>, <K>) ; chomp(<S>) ; strrev(<K>) ; substr("abcdef", <I>, <I>) ;
        replace(<S>, <K>, <S>) ; replace(<S>, "/([a-z])(-?)/", "$2$${1}_") ; replace(<S>, "/b*/", "-") ;
        regex("[a-z]+", <S>) ; join(<S>, <L>) ; join("", <T>, <R>) ; indent(2, <S>) ; tostring(<N>) ;
        format("%s:%03d:%v", <S>, <I> + 1, <A>) ; format("%-5s|%5.1f|%q|%t|%%", <K>, <N>, <S>, <B>) ;
        format("%[2]s %[1]x", 255, <S>) ; coalesce(<S>, <S>, <N>) ; lookup(<M>, <K>, <S>) ; lookup(<M>, <K>, 1) ;
        try(<M>[<K>], <L>[<I>], "none") ; element(<L>, <I>) ; one(slice(<L>, 0, 1)) ; jsonencode(<A>) ;
        yamlencode({ a = [<K>, { b = <R>, c = <N> }], d = {}, e = { f = <B> } }) ; base64encode(<S>) ;
        base64decode(base64encode(<K>)) ; basename("a/${<K>}/") ; dirname("a/${<K>}/c") ; <L>.0""",
    "L": """[<S>, <S>] ; [for x in <L> : "${x}!" if x != <K>] ; [for k, v in <M> : "${k}=${v}"] ;
        concat(<L>, <L>) ; compact(<L>) ; distinct(<L>) ; flatten([<L>, [<T>, <S>]]) ; reverse(<L>) ; sort(<L>) ;
        sort(<R>) ; slice(<L>, <I>, <I>) ; split(<K>, <S>) ; split(",", <S>) ; keys(<M>) ; values(<M>) ; tolist(<T>) ;
        tolist([<S>, <N>, <B>]) ; coalescelist(<L>, <L>) ; formatlist("%s-%s", <L>, <K>) ; regexall("[a-z]+", <S>) ;
        (<B> ? <L> : <L>) ; (<B> ? <R> : <L>) ; <O>[*].size ; <O>.*.size ; <S>[*] ; [for k, v in <T> : k]""",
    "T": "toset(<L>) ; setunion(<T>, <L>) ; setintersection(<T>, <T>) ; setsubtract(<T>, <L>) ; (<B> ? <T> : <L>)",
    "R": "[<N>, <N>] ; range(<I>, 4) ; range(6, <I>, -2) ; [for n in <R> : n * <N>] ; tolist(toset(<R>)) ; <O>[*].most",
    "M": """{ a = <S>, (<K>) = <S> } ; { "${<K>}-x" = <S> } ; merge(<M>, <M>) ; merge(<M>, null, { c = <S> }) ;
        merge([<M>, <M>]...) ; { for x in <L> : x => x } ; { for k, v in <M> : upper(k) => v if <B> } ;
        zipmap(keys(<M>), <L>) ; tomap({ a = <S>, b = <N> }) ; (<B> ? <M> : <M>) ; jsondecode(jsonencode(<M>))""",
    "O": "[for n in <R> : { size = <S>, most = n }] ; tolist(<O>) ; concat(<O>, <O>) ; reverse(<O>)",
    "A": r"""<N> ; <B> ; <S> ; <L> ; <T> ; <R> ; <M> ; <O> ; [<A>, <A>] ; { x = <A> } ; setproduct(<L>, <R>) ;
        setproduct(<T>, <L>) ; chunklist(<L>, <I>) ; transpose({ a = <L>, b = <L> }) ; toset(<O>) ; one(<L>) ;
        { for x in <L> : x => <N>... } ; regex("(?P<first>[a-z])(?P<rest>.*)", <S>) ; regex("(.)(.)", <S>) ;
        yamldecode("a: [1, yes, ~, ${<K>}]\nb: {c: '${<N>}', d: 1.50}") ; yamldecode(yamlencode(<R>)) ; <A>[*] ;
        (<B> ? { a = <N> } : { b = <S> }) ; (<B> ? null : <L>) ; lookup(var.pools, <K>, null)""",
}


def expression(chance, kind, depth):
    if kind not in FORMS or depth == 0:
        return chance.choice(LEAVES[kind])
    form = chance.choice(FORMS[kind].split(";")).strip()
    return re.sub(r"<([A-Z])>", lambda hole: expression(chance, hole[1], chance.randrange(depth)), form)


def expressions(seed, count):
    chance = random.Random(seed)
    found: dict[str, None] = {}
    while len(found) < count:
        found[expression(chance, chance.choice("NNBBSSSLLTRMMOAA"), 3)] = None
    return list(found)
