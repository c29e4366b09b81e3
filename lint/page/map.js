const MOST_ROWS = 1000;
const workloads = data.workloads;
const pools = workloads.reduce((most, one) => (one.pools.length > most.length ? one.pools : most), []).map((pool) => pool.name);
const switchedOff = new Set();
const filter = document.getElementById("filter");
let chosen = null;

const templatesPerObject = new Map();
const objectOf = (workload) => JSON.stringify([workload.file, workload.kind, workload.namespace, workload.name]);
for (const workload of workloads) templatesPerObject.set(objectOf(workload), (templatesPerObject.get(objectOf(workload)) ?? 0) + 1);

const isStranded = (workload) =>
  workload.canStrand && workload.pools.length > 0 && !workload.pools.some((pool) => pool.fits && !switchedOff.has(pool.name));

function section(title, lines) {
  return lines.length ? [element("h3", "", title), element("ul", "", ...lines.map((line) => element("li", "", line)))] : [];
}

function showDetail() {
  if (!chosen) return;
  const { workload, pool } = chosen;
  const off = switchedOff.has(pool.name);
  const verdict = pool.fits ? `${pool.preferred ? "Prefers" : "Fits"} ${pool.name}${off ? ", which is switched off" : ""}` : `Does not fit ${pool.name}`;
  const state = (one) => (one.protected === null ? "unknown" : one.protected ? "protected" : "exposed");
  document.getElementById("detail").replaceChildren(
    element("h2", "", `${workload.kind} ${nameOf(workload)}`),
    element("p", "", element("small", "", `${workload.qosClass}, in ${workload.file}`)),
    element("p", pool.fits && !off ? "" : "no", verdict),
    ...section("Why not", pool.reasons),
    ...section("Not checked", pool.unchecked),
    ...section("Requests", Object.entries(workload.requests).map(([name, amount]) => `${name} ${amount}`)),
    ...section("What can interrupt it", workload.interruptions.map((one) => `${one.cause}: ${state(one)}; ${one.detail}`)),
  );
}

function cell(workload, pool) {
  if (!pool) return element("td", "");
  const word = pool.fits ? (pool.preferred ? "prefers" : "fits") : "no";
  const button = element("button", switchedOff.has(pool.name) ? "off" : pool.fits ? word : "", word);
  button.classList.toggle("chosen", chosen?.pool === pool);
  button.setAttribute("aria-label", `${nameOf(workload)} on ${pool.name}: ${word}`);
  button.addEventListener("click", () => {
    document.querySelector(".chosen")?.classList.remove("chosen");
    button.classList.add("chosen");
    chosen = { workload, pool };
    showDetail();
  });
  return element("td", "", button);
}

function row(workload) {
  const stranded = isStranded(workload);
  const where = templatesPerObject.get(objectOf(workload)) > 1 ? ` ${workload.path}` : "";
  const title = element("th", "", element("span", "name", nameOf(workload)), " ", element("small", "", workload.kind + where + (stranded ? ", stranded" : "")));
  title.scope = "row";
  // Names can repeat, so a pool is found by position where the columns are its own.
  const poolAt = (name, i) => (workload.pools[i]?.name === name ? workload.pools[i] : workload.pools.find((pool) => pool.name === name));
  return element("tr", stranded ? "workload stranded" : "workload", title, ...pools.map((name, i) => cell(workload, poolAt(name, i))));
}

function draw() {
  const wanted = filter.value.trim().toLowerCase();
  const matching = workloads.filter((workload) => nameOf(workload).toLowerCase().includes(wanted));
  const stranded = workloads.filter(isStranded);
  const shown = matching.length > MOST_ROWS ? [...matching.filter(isStranded), ...matching.filter((one) => !isStranded(one))].slice(0, MOST_ROWS) : matching;
  const byClass = new Map();
  for (const workload of shown) byClass.set(workload.class, [...(byClass.get(workload.class) ?? []), workload]);
  const rows = [];
  for (const [name, members] of [...byClass].sort(([a], [b]) => (a === null) - (b === null) || String(a).localeCompare(b))) {
    const heading = element("th", "", name === null ? "No class" : `Class ${name}`, " ", element("small", "", counted(members.length, "workload")));
    heading.colSpan = pools.length + 1;
    rows.push(element("tr", "class", heading), ...members.map(row));
  }
  document.querySelector("#map tbody").replaceChildren(...rows);

  const status = document.getElementById("status");
  const names = stranded.slice(0, 5).map(nameOf).join(", ") + (stranded.length > 5 ? " and more" : "");
  const scope = shown.length === workloads.length ? counted(workloads.length, "workload") : `${shown.length} of ${counted(workloads.length, "workload")}`;
  status.textContent = pools.length
    ? `${scope}, ${counted(pools.length, "pool")}, ${stranded.length ? `${stranded.length} stranded: ${names}` : "none stranded"}`
    : `${scope}. No node pools were given; pass --pools.`;
  if (data.notJudged) status.textContent += `; ${data.notJudged} not judged`;
  status.classList.toggle("alarm", stranded.length > 0);
  showDetail();
}

function poolHeading(name) {
  const box = element("input", "");
  const label = element("label", "", box, name);
  box.type = "checkbox";
  box.checked = true;
  box.addEventListener("change", () => {
    if (box.checked) switchedOff.delete(name);
    else switchedOff.add(name);
    label.classList.toggle("off", !box.checked);
    draw();
  });
  return element("th", "", label);
}

document.querySelector("#map thead").append(element("tr", "", element("th", "", "Workload"), ...pools.map(poolHeading)));
filter.addEventListener("input", draw);
draw();
