"""Seeded random clusters that already run Pods, with the real scheduler's verdict on more Pods."""

import time

from support.manifests import HOST, REQUIRED, ZONE, thing

RACK = "example.com/rack"
ZONES, APPS, DRIVER = ["z1", "z2", "z3"], ["web", "db", "cache"], "disk.example.com"
NAMESPACES = {"shop": {"team": "a"}, "data": {"team": "b"}, "ops": {"team": "a"}}
STORAGE = "storage.k8s.io/v1"


class Dice:
    def __init__(self, rng):
        self.rng, self.pick = rng, rng.choice

    def sometimes(self, chance, **fields):
        return fields if self.rng.random() < chance else {}

    def node(self, name):
        labels = {HOST: name, "pool": self.pick("ab")}
        labels |= self.sometimes(0.9, **{ZONE: self.pick(ZONES)}) | self.sometimes(0.6, **{RACK: self.pick("rs")})
        size = {"cpu": self.pick(["2", "3920m", "8"]), "memory": self.pick(["8Gi", "16Gi"])}
        size["pods"] = self.pick(["3", "110", "110", "110"])
        taint = {"key": "dedicated", "value": "x", "effect": self.pick(["NoSchedule", "NoExecute", "PreferNoSchedule"])}
        spec = self.sometimes(0.2, taints=[taint]) | self.sometimes(0.07, unschedulable=True)
        return thing("Node", name, labels=labels, spec=spec, status={"capacity": size, "allocatable": size})

    def selector(self, app):
        among = {"key": "app", "operator": self.pick(["In", "NotIn"]), "values": self.rng.sample(APPS, 2)}
        own, other = ({"matchLabels": {"app": one}} for one in (app, self.pick(APPS)))
        return self.sometimes(
            0.97, labelSelector=self.pick([own] * 4 + [other] * 2 + [{}, {"matchExpressions": [among]}])
        )

    def terms(self, app):
        def term():
            made = {"topologyKey": self.pick([HOST, HOST, ZONE, ZONE, RACK])} | self.selector(app)
            made |= self.sometimes(0.15, namespaces=[self.pick(list(NAMESPACES))])
            made |= self.sometimes(0.15, namespaceSelector=self.pick([{}, {"matchLabels": {"team": self.pick("ab")}}]))
            return made | self.sometimes(0.12, **{self.pick(["matchLabelKeys", "mismatchLabelKeys"]): ["rev"]})

        return {REQUIRED: [term() for _ in range(self.pick([1, 1, 1, 2]))]}

    def spread(self, app, key):
        made = {"maxSkew": self.pick([1, 1, 1, 2]), "topologyKey": key, "whenUnsatisfiable": "DoNotSchedule"}
        made |= self.selector(app) | self.sometimes(0.15, matchLabelKeys=["rev"])
        made |= self.sometimes(0.2, minDomains=self.pick([2, 3, 4])) or self.sometimes(
            0.15, whenUnsatisfiable="ScheduleAnyway"
        )
        for policy in ("nodeAffinityPolicy", "nodeTaintsPolicy"):
            made |= self.sometimes(0.3, **{policy: self.pick(["Honor", "Ignore"])})
        return made

    def ports(self):
        number = self.pick([80, 443])
        port = {"containerPort": number} | self.sometimes(0.8, hostPort=number) | self.sometimes(0.2, protocol="UDP")
        return [port | self.sometimes(0.3, hostIP=self.pick(["127.0.0.1", "127.0.0.2", "0.0.0.0"]))]

    def pod(self, name, claims, often=1.0):
        """`often` scales the chance of each constraint."""
        app, namespace = self.pick(APPS), self.pick(["shop"] * 4 + list(NAMESPACES))
        requests = {"cpu": self.pick(["100m", "250m", "500m", "1500m"]), "memory": self.pick(["128Mi", "512Mi", "3Gi"])}
        container = {"name": "app", "image": "app", "resources": {"requests": requests}}
        helper = {"name": "helper", "image": "helper", "ports": self.ports()} | self.sometimes(
            0.5, restartPolicy="Always"
        )
        keys = self.rng.sample([ZONE, HOST, RACK], self.pick([1, 1, 2]))
        spec = {"containers": [container | self.sometimes(0.2, ports=self.ports())]}
        spec |= self.sometimes(0.06, initContainers=[helper]) | self.sometimes(0.1, hostNetwork=True)
        spec |= self.sometimes(0.2 * often, nodeSelector={"pool": self.pick("ab")})
        spec |= self.sometimes(0.4, tolerations=[{"key": "dedicated", "operator": "Exists"}])
        spec |= self.sometimes(0.4 * often, topologySpreadConstraints=[self.spread(app, key) for key in keys])
        spec["affinity"] = self.sometimes(0.3 * often, podAntiAffinity=self.terms(app))
        spec["affinity"] |= self.sometimes(0.2 * often, podAffinity=self.terms(app))
        if namespace == "shop" and claims:
            used = self.rng.sample(claims, self.pick([1, 1, 2]))
            spec |= self.sometimes(
                0.35, volumes=[{"name": one, "persistentVolumeClaim": {"claimName": one}} for one in used]
            )
        return thing("Pod", name, namespace=namespace, labels={"app": app, "rev": self.pick("12")}, spec=spec)

    def volume(self, name, nodes, **spec):
        key, values = self.pick(
            [(ZONE, [self.pick(ZONES)]), (ZONE, self.rng.sample(ZONES, 2)), (HOST, [self.pick(nodes)])]
        )
        term = {"matchExpressions": [{"key": key, "operator": "In", "values": values}]}
        spec |= {"csi": {"driver": DRIVER, "volumeHandle": name}}
        spec |= self.sometimes(0.7, nodeAffinity={"required": {"nodeSelectorTerms": [term]}})
        labels = self.sometimes(0.15, **{ZONE: "__".join(self.rng.sample(ZONES, self.pick([1, 2])))})
        return thing("PersistentVolume", name, labels=labels, spec=spec)

    def storage(self, nodes):
        """Objects with the phase to give each. Claims 0 to 4 are bound, and each later one has a class to itself."""
        zones = [{"matchLabelExpressions": [{"key": ZONE, "values": self.rng.sample(ZONES, self.pick([1, 2]))}]}]
        late = {"provisioner": DRIVER, "volumeBindingMode": "WaitForFirstConsumer"}
        classes = {
            "anywhere": late,
            "zonal": {**late, "allowedTopologies": zones},
            "now": {"provisioner": DRIVER},
            "local": {**late, "provisioner": "kubernetes.io/no-provisioner"},
        }
        for name, body in classes.items():
            yield thing("StorageClass", name, STORAGE, **body), None
        for name in nodes:
            driver = {"name": DRIVER, "nodeID": name, "allocatable": {"count": self.pick([1, 2, 16])}}
            yield thing("CSINode", name, STORAGE, spec={"drivers": [driver]}), None
        for i in range(3):
            free = {"accessModes": ["ReadWriteOnce"], "capacity": {"storage": self.pick(["500Mi", "1Gi", "2Gi"])}}
            yield self.volume(f"free-{i}", nodes, storageClassName="local", **free), "Available"
        for i, name in enumerate(["anywhere"] * 5 + list(classes)):
            shared = {
                "accessModes": [self.pick(["ReadWriteOnce"] * 3 + ["ReadWriteOncePod"])],
                "storageClassName": name,
            }
            spec = {**shared, "resources": {"requests": {"storage": "1Gi"}}}
            claim = thing("PersistentVolumeClaim", f"claim-{i}", namespace="shop", spec=spec)
            if i < 5:
                spec["volumeName"] = f"volume-{i}"
                claim["metadata"]["annotations"] = {"pv.kubernetes.io/bind-completed": "yes"}
                owner = {"namespace": "shop", "name": f"claim-{i}"}
                yield self.volume(f"volume-{i}", nodes, capacity={"storage": "1Gi"}, claimRef=owner, **shared), "Bound"
            yield claim, "Bound" if i < 5 else None


def create_namespaces(cluster):
    return [cluster.create(thing("Namespace", name, labels=labels)) for name, labels in NAMESPACES.items()]


def record(oracle, rng):
    """The objects of one cluster as stored, and the verdict on each of its pending Pods. It leaves nothing behind."""
    cluster, dice = oracle.cluster, Dice(rng)
    names = [f"node-{i}" for i in range(rng.randint(3, 9))]
    made = [cluster.create(dice.node(name)) for name in names]
    for obj, phase in dice.storage(names):
        stored = cluster.create(obj)
        made.append(cluster.set_status(stored, phase=phase) if phase else stored)
    claims = [f"claim-{i}" for i in range(10)]  # the last does not exist
    for i in range(rng.randint(0, 3 * len(names))):
        pod = dice.pod(f"running-{i}", claims[:5], 0.25)
        pod["spec"]["nodeName"] = rng.choice(names)
        status, stored, _ = cluster.attempt(pod)
        if status == 201:
            stored = cluster.set_status(stored, phase=rng.choice(["Running"] * 12 + ["Succeeded"]))
            leaving = stored["status"]["phase"] == "Running" and rng.random() < 0.07
            made.append(cluster.remove(stored, grace=3600) if leaving else stored)
    # Claims and volumes reach the scheduler by watches of their own, which nothing shows to have caught up.
    time.sleep(0.3)
    oracle.catch_up()
    pending, verdicts = [], {}
    for i in range(25):
        if answer := oracle.ask(dice.pod(f"pending-{i}", claims)):
            nodes, stored, said = answer
            pending.append(stored)
            verdicts["{namespace}/{name}".format(**stored["metadata"])] = {"nodes": nodes, "said": said}
    for obj in reversed(made):
        cluster.remove(obj)
    return made + pending, verdicts
