"""Random pools and workloads for `plan`, and a search through every way of placing a small case."""

import functools
import itertools
from dataclasses import dataclass, field

from support.cli import write
from support.manifests import HOST, REQUIRED, ZONE, workload

ZONES = ("a", "b", "c")


@dataclass(frozen=True)
class Pool:
    name: str
    cpu: int  # in thousandths
    memory: int  # in MiB
    pods: int
    least: int
    most: int
    zones: tuple
    tainted: bool

    def entry(self):
        size = {"cpu": f"{self.cpu}m", "memory": f"{self.memory}Mi", "pods": self.pods}
        entry = {"name": self.name, "labels": {"pool": self.name}, "allocatable": size, "zones": list(self.zones)}
        taints = ["dedicated=x:NoSchedule"] if self.tainted else []
        return entry | {"minNodes": self.least, "maxNodes": self.most, "taints": taints}


@dataclass(frozen=True)
class App:
    name: str
    replicas: int  # 0 for a DaemonSet
    cpu: int
    memory: int
    tolerates: bool = False
    pool: str = ""
    port: int = 0
    apart: tuple = ()  # topology key and app
    near: tuple = ()
    spread: tuple = ()  # topology key, maxSkew, minDomains, and whether it honours taints

    def manifest(self):
        spec = {"affinity": {}}
        if self.tolerates:
            spec["tolerations"] = [{"key": "dedicated", "operator": "Exists"}]
        if self.pool:
            spec["nodeSelector"] = {"pool": self.pool}
        for kind, term in (("podAntiAffinity", self.apart), ("podAffinity", self.near)):
            if term:
                selector = {"matchLabels": {"app": term[1]}}
                spec["affinity"][kind] = {REQUIRED: [{"topologyKey": term[0], "labelSelector": selector}]}
        if self.spread:
            key, skew, domains, honours = self.spread
            spread = {"topologyKey": key, "maxSkew": skew, "minDomains": domains, "whenUnsatisfiable": "DoNotSchedule"}
            spread |= {"nodeTaintsPolicy": "Honor" if honours else "Ignore"}
            spec["topologySpreadConstraints"] = [spread | {"labelSelector": {"matchLabels": {"app": self.name}}}]
        resources = {"requests": {"cpu": f"{self.cpu}m", "memory": f"{self.memory}Mi"}}
        kind, count = ("Deployment", {"replicas": self.replicas}) if self.replicas else ("DaemonSet", {})
        made = workload(kind, self.name, resources=resources, pod=spec, spec=count)
        if self.port:
            ports = [{"containerPort": self.port, "hostPort": self.port}]
            made["spec"]["template"]["spec"]["containers"][0]["ports"] = ports
        return made

    def selects(self, pool):
        return self.pool in ("", pool.name)

    def enters(self, pool):
        return self.selects(pool) and (self.tolerates or not pool.tainted)


@dataclass
class Case:
    pools: list
    apps: list
    daemons: list = field(default_factory=list)

    def write(self):
        write(".podberth.yaml", {"pools": [pool.entry() for pool in self.pools]})
        return write("apps.yaml", *(app.manifest() for app in self.apps + self.daemons))


def random_case(rng, pools, nodes, apps, replicas):
    """With up to so many pools, nodes in each, workloads, and replicas of each."""
    made = []
    for i in range(rng.randint(1, pools)):
        most = rng.randint(1, nodes)
        size = rng.choice([2000, 4000]), rng.choice([4096, 8192]), rng.choice([4, 30, 30])
        zones = tuple(sorted(rng.sample(ZONES, rng.choice([1, 1, 2, 3]))))
        made.append(Pool(f"p{i}", *size, rng.randint(0, most), most, zones, i > 0 and rng.random() < 0.5))
    names = [f"app{i}" for i in range(rng.randint(1, apps))]

    def sometimes(chance, value, otherwise=()):
        return value if rng.random() < chance else otherwise

    def key():
        return rng.choice([HOST, HOST, ZONE])

    workloads = [
        App(
            name,
            rng.randint(1, replicas),
            rng.choice([100, 300, 700, 1100, 1500]),
            rng.choice([128, 512, 1500, 2500]),
            tolerates=rng.random() < 0.4,
            pool=sometimes(0.2, rng.choice(made).name, ""),
            port=sometimes(0.2, rng.choice([80, 81]), 0),
            apart=sometimes(0.25, (key(), rng.choice([name, *names]))),
            near=sometimes(0.15, (key(), rng.choice(names))),
            spread=sometimes(0.35, (key(), rng.choice([1, 1, 2]), rng.choice([1, 1, 1, 3]), rng.random() < 0.3)),
        )
        for name in names
    ]
    agent = App("agent", 0, 200, 256, tolerates=rng.random() < 0.7, port=sometimes(0.3, 80, 0))
    return Case(made, workloads, sometimes(0.6, [agent], []))


def admits(app, index, nodes):
    """The scheduler's filters. A node is a pool, a zone and the apps of its pods."""
    pool, _, pods = nodes[index]

    def domain(key, i):
        return i if key == HOST else nodes[i][1]

    def near(key):
        return [pod for i, node in enumerate(nodes) if domain(key, i) == domain(key, index) for pod in node[2]]

    together = [*pods, app]
    if not app.enters(pool) or len(together) > pool.pods or (app.port and app.port in [pod.port for pod in pods]):
        return False
    if sum(pod.cpu for pod in together) > pool.cpu or sum(pod.memory for pod in together) > pool.memory:
        return False
    if app.apart and any(pod.name == app.apart[1] for pod in near(app.apart[0])):
        return False
    if any(pod.apart == (key, app.name) for key in (HOST, ZONE) for pod in near(key)):
        return False
    if app.near and not any(pod.name == app.near[1] for pod in near(app.near[0])):
        is_first = app.near[1] == app.name and not any(app in node[2] for node in nodes)
        if not is_first:
            return False
    if not app.spread:
        return True
    key, skew, domains, honours = app.spread
    counts = {}
    for i, node in enumerate(nodes):
        if app.enters(node[0]) if honours else app.selects(node[0]):
            counts[domain(key, i)] = counts.get(domain(key, i), 0) + node[2].count(app)
    return counts[domain(key, index)] + 1 - (min(counts.values()) if len(counts) >= domains else 0) <= skew


def fewest_nodes(case, names):
    """The fewest nodes on which all pods of the named apps can run, in any order of events. None if there is no way.

    The other apps' pods may run too, since they could bring a companion."""

    def fresh(pool, zone):
        return pool, zone, tuple(daemon for daemon in case.daemons if daemon.enters(pool))

    def canonical(nodes):
        return tuple(sorted(nodes, key=lambda node: (node[0].name, node[1], [pod.name for pod in node[2]])))

    @functools.cache
    def search(nodes):
        left = [app for app in case.apps if sum(node[2].count(app) for node in nodes) < app.replicas]
        if not any(app.name in names for app in left):
            return len(nodes)
        steps = [
            (*nodes, fresh(pool, zone))
            for pool in case.pools
            for zone in pool.zones
            if sum(node[0] == pool for node in nodes) < pool.most
        ]
        for app, (i, (pool, zone, pods)) in itertools.product(left, enumerate(nodes)):
            if admits(app, i, nodes):
                fuller = pool, zone, tuple(sorted([*pods, app], key=lambda pod: pod.name))
                steps.append((*nodes[:i], fuller, *nodes[i + 1 :]))
        return min(filter(None, (search(canonical(step)) for step in steps)), default=None)

    starts = itertools.product(
        *([fresh(pool, zone) for zone in pool.zones] for pool in case.pools for _ in range(pool.least))
    )
    return min(filter(None, (search(canonical(start)) for start in starts)), default=None)


def perfect_packing(rng, nodes, pieces, copies=1, memory=True):
    """Pods that fill so many nodes exactly, each node cut into a number of `pieces`."""

    def cut(whole, count):
        marks = [0, *sorted(rng.sample(range(1, whole), count - 1)), whole]
        return [high - low for low, high in itertools.pairwise(marks)]

    sizes = []
    for _ in range(nodes // copies):
        count = rng.choice(pieces)
        sizes += zip(cut(400, count), cut(256, count) if memory else [1] * count, strict=True)
    rng.shuffle(sizes)
    apps = [App(f"app{i}", copies, cpu * 10, share * 64) for i, (cpu, share) in enumerate(sizes)]
    return Case([Pool("p", 4000, 16384, 110, 0, 2 * nodes, ("a",), False)], apps)
