const MOST_NODES = 500;
const MOST_ITEMS = 50;
const RESOURCES = ["cpu", "memory", "pods"];
const DRILLS = { node: "Losing a node", zone: "Losing a zone", upgrade: "An upgrade", rollout: "A rollout" };
const resourceChoice = document.getElementById("resource");
const filter = document.getElementById("filter");

const show = (resource, amount) => [`${amount / 1000} CPU`, `${(amount / 2 ** 30).toFixed(1)} GiB`, counted(amount, "pod")][resource];

// The golden angle keeps neighbours apart in colour.
const colourOf = (index) => `hsl(${(index * 137.5) % 360} 62% 72%)`;

function segment(node, resource, [index, count]) {
  const workload = data.workloads[index];
  const others = node.pods.reduce((sum, [i, n]) => sum + (i === index ? 0 : data.workloads[i].each[resource] * n), 0);
  const amount = workload.takesNode && resource < 2 ? node.size[resource] - others : workload.each[resource] * count;
  const share = amount / node.size[resource];
  const made = element("div", workload.daemon ? "pods daemon" : "pods", share > 0.08 ? workload.name + (count > 1 ? ` \u00d7${count}` : "") : "");
  made.style.width = `${share * 100}%`;
  if (!workload.daemon) made.style.background = colourOf(index);
  made.title = `${workload.kind} ${nameOf(workload)}: ${counted(count, "pod")}, ${workload.takesNode ? "the whole node" : show(resource, amount)}`;
  made.classList.toggle("dim", !nameOf(workload).toLowerCase().includes(filter.value.trim().toLowerCase()));
  return { made, share };
}

function nodeRow(node, wanted) {
  const resource = node.size[wanted] > 0 ? wanted : 2;
  const weight = ([index, count]) => (data.workloads[index].daemon ? Number.MAX_VALUE : data.workloads[index].each[resource] * count);
  const segments = [...node.pods].sort((a, b) => weight(b) - weight(a)).map((pods) => segment(node, resource, pods));
  const used = `${Math.floor(segments.reduce((sum, one) => sum + one.share, 0) * 100 + 1e-6)}%`;
  const bar = element("div", "bar", ...segments.map((one) => one.made));
  bar.setAttribute("role", "img");
  bar.setAttribute("aria-label", `${node.name}: ${used} of ${show(resource, node.size[resource])}`);
  return element("div", "node", element("small", "", node.name), bar, element("small", "", used));
}

function poolSection(pool, index) {
  const resource = resourceChoice.value ? Number(resourceChoice.value) : Math.max(RESOURCES.indexOf(pool.limitedBy), 0);
  const facts = [`${counted(pool.nodes, "node")} of ${pool.maxNodes === null ? "any number" : `at most ${pool.maxNodes}`}`];
  if (pool.limitedBy) facts.push(`limited by ${pool.limitedBy}`);
  if (pool.nodes) facts.push(pool.size === "unknown" ? "size unknown, so the bars show pods" : `the bars show ${RESOURCES[resource]}`);
  if (pool.monthlyCost !== null) facts.push(`${pool.monthlyCost.toFixed(2)} a month`);
  const needs = pool.nodesNeeded > pool.nodes ? [" ", element("span", "alarm", `needs ${pool.nodesNeeded}`)] : [];
  const section = element("section", "", element("h2", "", pool.name, ...needs, " ", element("small", "", facts.join(", "))));
  const nodes = data.layout.filter((node) => node.pool === index);
  const shown = nodes.slice(0, MOST_NODES);
  for (const zone of [...new Set(shown.map((node) => node.zone))].sort()) {
    if (zone) section.append(element("h3", "", `Zone ${zone}`));
    section.append(...shown.filter((node) => node.zone === zone).map((node) => nodeRow(node, resource)));
  }
  if (nodes.length > shown.length) section.append(element("p", "", `and ${counted(nodes.length - shown.length, "more node")}`));
  return section;
}

function list(title, items) {
  const rest = items.length > MOST_ITEMS ? [element("li", "", `and ${items.length - MOST_ITEMS} more`)] : [];
  return items.length ? [element("h3", "", title), element("ul", "", ...items.slice(0, MOST_ITEMS), ...rest)] : [];
}

function drillItems(kind) {
  const drills = data.drills.filter((drill) => drill.drill === kind).sort((a, b) => a.survives - b.survives);
  const easy = kind === "rollout" ? drills.filter((drill) => drill.survives && !drill.needsScaleUp).length : 0;
  const item = (survives, target, detail) =>
    element("li", "drill", element("span", survives ? "well" : "alarm", survives ? "survives" : "fails"), ` ${target}`, element("small", "", detail));
  const items = drills.filter((drill) => !easy || !drill.survives || drill.needsScaleUp).map((drill) => item(drill.survives, drill.target, drill.detail));
  return easy ? [...items, item(true, counted(easy, "Deployment"), "all pods run again at once")] : items;
}

function pendingItem(one) {
  const title = element("span", "alarm", `${one.kind} ${nameOf(one)}`);
  return element("li", "pending", title, ` ${counted(one.pods, "pod")}${one.proven ? ", proven" : ""}`, ...one.reasons.map((reason) => element("small", "", reason)));
}

function noteItem(note) {
  const more = note.names.length > 8 ? ` and ${note.names.length - 8} more` : "";
  return element("li", "", note.names.slice(0, 8).join(", ") + more, element("small", "", note.detail));
}

function headroomItems() {
  const room = data.howMany;
  if (!room) return [];
  return [element("li", "", `${nameOf(room)}: ${room.more ?? "any number"} more`, element("small", "", `${room.withoutScaleUp} with no scale-up`))];
}

const drawPools = () => document.getElementById("pools").replaceChildren(...data.pools.map(poolSection));
const pending = data.pending.reduce((sum, one) => sum + one.pods, 0);
const totals = [`${counted(data.pods, "pod")} on ${counted(data.nodes, "node")} (lower bound ${data.lowerBound})`, `${pending} Pending`];
if (data.addresses) totals.push(`${data.addresses.used} of ${data.addresses.available} addresses`);
if (data.monthlyCost !== null) totals.push(`${data.monthlyCost.toFixed(2)} a month`);
if (data.notJudged) totals.push(`${data.notJudged} not judged`);
document.getElementById("status").replaceChildren(element("span", pending || data.addresses?.used > data.addresses?.available ? "alarm" : "", totals.join(", ")));
document.getElementById("outcome").append(
  ...list("Pending", data.pending.map(pendingItem)),
  ...list("Room for more", headroomItems()),
  ...Object.entries(DRILLS).flatMap(([kind, title]) => list(title, drillItems(kind))),
  ...list("Notes", data.notes.map(noteItem)),
);
resourceChoice.addEventListener("change", drawPools);
filter.addEventListener("input", drawPools);
drawPools();
