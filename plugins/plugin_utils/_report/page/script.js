"use strict";
const report = JSON.parse(document.getElementById("data").textContent);
const PAGE = 100;
const byId = (id) => document.getElementById(id);
const words = (code) => code.replaceAll("_", " ");

// Strings become text nodes, so nothing from a host is ever read as markup.
function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children.filter((child) => child !== null && child !== undefined));
  return node;
}

const tableRow = (cells, tag = "td") => element("tr", "", ...cells.map((cell) => element(tag, "", cell ?? "")));
const small = (text) => (text ? element("small", "", text) : null);
const lines = (...parts) => element("span", "lines", ...parts.filter(Boolean).map((part) => element("span", "", part)));
const command = (label, text) => (text ? element("p", "", `${label}: `, element("code", "", text)) : null);

// A narrow window stacks a row's cells, each after the name of its column.
function labelCells(table) {
  const [heading, ...rows] = table.rows;
  for (const cell of rows.flatMap((row) => [...row.cells])) cell.dataset.column = heading.cells[cell.cellIndex].textContent;
  return table;
}

function showPaged(target, button, items, render, first = PAGE) {
  let shown = 0;
  const showMore = (count) => {
    target.append(...items.slice(shown, shown + count).map(render));
    if (target.rows) labelCells(target.parentNode);
    shown += count;
    button.hidden = shown >= items.length;
    button.textContent = `Show more (${items.length - shown} left)`;
  };
  target.replaceChildren();
  button.onclick = () => showMore(PAGE);
  showMore(first);
}

function showTotals() {
  const totals = report.totals;
  const mode = report.check_mode ? ", check mode: nothing was changed" : "";
  const scope = [report.fleet, report.limit && `limit ${report.limit}`, report.only?.length && `only ${report.only.join(", ")}`];
  const about = [report.playbook, ...scope, report.generated_at, report.origin?.user && `by ${report.origin.user}`, report.origin?.note];
  byId("about").textContent = about.filter(Boolean).join(", ") + mode;
  const cards = [
    ["too open", totals.too_open, true], ["hosts", totals.hosts], ["clean", totals.clean], ["clean in part", totals.clean_in_part],
    ["failed or unreachable", totals.failed + totals.unreachable, true],
    ["VMs hurt", totals.hurt_vms, true], ["stale flows", totals.stale_flows, true], ["stale rows", totals.stale_rows, true],
    [report.check_mode ? "would be removed" : "removed", totals.removed_flows + totals.removed_rows],
    ["agents to fix", totals.agents_to_fix, true], ["watchers in trouble", totals.watchers_in_trouble, true],
  ];
  for (const [label, count, isBad] of cards) {
    byId("totals").append(element("div", "", element("b", isBad && count ? "bad" : "", count.toLocaleString("en")), label));
  }
  byId("undo").append(command("Undo this run", report.undo_command) ?? "");
}

function columns(counts, labelOf, most = Math.max(1, ...counts)) {
  const bars = counts.map((count, index) => {
    const bar = element("u", count ? "" : "none");
    bar.style.height = `max(1px, ${(100 * count) / most}%)`;
    bar.title = `${labelOf(index)}: ${count}`;
    return bar;
  });
  return element("span", "columns", ...bars);
}

function showTrend() {
  const nights = (report.nights ?? []).slice(-60);
  const counts = ["new", "back", "ongoing", "gone"].map((trend) => `${report.totals[trend] ?? 0} ${trend}`);
  byId("trend").textContent = `Findings: ${counts.join(", ")}.`;
  byId("trend-section").hidden = !report.hosts.some((host) => host.leaks);
  const series = { needs_action: "Findings that need action", new: "New findings", hurt_vms: "Hurt VMs" };
  for (const [key, title] of nights.length > 1 ? Object.entries(series) : []) {
    const values = nights.map((night) => night[key]);
    const caption = `${title}: now ${values.at(-1)}, at most ${Math.max(...values)} in ${nights.length} audits`;
    byId("nights").append(element("figure", "", columns(values, (index) => nights[index].at), element("figcaption", "", caption)));
  }
}

const mostLeaks = report.hosts.reduce((most, host) => Math.max(most, ...(host.leaks?.days ?? [])), 1);

function leakRate({ leaks }) {
  if (!leaks?.days.length) return null;
  const chart = columns(leaks.days, (index) => `${leaks.days.length - 1 - index} days ago`, mostLeaks);
  return element("span", "leaks", chart, small(`${leaks.per_day} leaks a day`));
}

const goneRow = (gone) => tableRow([gone.host, gone.id, gone.macs.join(" "), gone.since, gone.removed_by ?? "no run of this tool"]);

function hurtRow(vm) {
  const quiet = vm.lives_on === vm.flows_on ? `cut off: ${words(vm.cause ?? "see its host")}` : "captured, no traffic seen";
  const state = vm.cleared ? "cleared" : vm.dropping_traffic ? "dropping traffic now" : quiet;
  const styled = element("span", vm.cleared ? "clean" : vm.dropping_traffic ? "bad" : "", state);
  const name = vm.vm_name ? lines(vm.vm_name, small(vm.instance_id)) : vm.instance_id || "unknown";
  const address = vm.ips.length ? lines(vm.ips.join(", "), small(vm.mac)) : vm.mac;
  return tableRow([name, address, vm.lives_on ?? "unknown", vm.flows_on, styled]);
}

const amounts = (host) => ({
  stale: host.remaining.stale_flows + host.remaining.stale_rows,
  removed: report.check_mode ? 0 : host.removed.flows + host.removed.rows,
  held: host.remaining.held_flows + host.remaining.held_rows,
});
const largest = report.hosts.reduce((most, host) => Math.max(most, Object.values(amounts(host)).reduce((a, b) => a + b)), 1);

function chart(host) {
  const parts = Object.entries(amounts(host)).filter(([, count]) => count);
  const bars = parts.map(([name, count]) => {
    const bar = element("i", name);
    bar.style.width = `max(2px, ${(40 * count) / largest}%)`;
    return bar;
  });
  return element("span", "chart", ...bars, small(parts.map(([name, count]) => `${count} ${name}`).join(", ")));
}

function agentText(agent) {
  if (!agent || agent.state === "no_agent") return "";
  const outcome = agent.outcome && agent.outcome !== "unchanged" ? `, ${words(agent.outcome)}` : "";
  return `${agent.release ?? "unknown release"}: fix ${words(agent.state)}${agent.running ? "" : ", stopped"}${outcome}`;
}

const nameOf = (vm) => vm.vm_name || vm.ips[0] || vm.instance_id || vm.mac;
const hurtBy = (host, finding) =>
  hurtByHost.get(host.name).filter((vm) => [...finding.macs, ...finding.hurts.map((port) => port.mac)].includes(vm.mac));

function findingRow(host, finding) {
  const verdict = !finding.removed ? finding.verdict : report.check_mode ? "would be removed" : "removed";
  const vms = [finding.vm_name, ...hurtBy(host, finding).map((vm) => vm.vm_name)];
  const subject = lines(...new Set(vms), ...[finding.port_name, ...finding.macs, finding.instance_id].map(small));
  const cure = finding.verdict === "held" ? command("Cure", finding.cure) : null;
  const reason = lines(element("b", "", finding.reason_code), finding.reason, command("Trace, on the host", finding.trace), cure, small(finding.help && `See ${finding.help}`));
  const trend = { new: "new", ongoing: `since ${finding.since?.slice(0, 10)}`, back: `back since run ${finding.back_after}` }[finding.trend];
  return tableRow([lines(`${verdict} ${words(finding.kind)}`, small(trend)), subject, `${finding.flow_count || ""}`, reason]);
}

function detail(host) {
  const heading = tableRow(["Verdict", "VM and port", "Flows", "Reason"], "th");
  const rows = host.findings.map((finding) => findingRow(host, finding));
  return element(
    "div", "detail",
    ...host.errors.map((error) => element("p", "bad", error)),
    host.watcher_trouble ? element("p", "bad", host.watcher_trouble) : null,
    rows.length ? labelCells(element("table", "", element("thead", "", heading), ...rows)) : element("p", "", "No findings are listed."),
    host.findings_omitted ? element("p", "", `${host.findings_omitted} more findings are left out; raise neutron_ovs_max_findings.`) : null,
    ...host.notes.map((note) => element("p", "", note)),
    command("Clean up", host.cleanup_command),
    command("Undo", host.undo_command),
  );
}

// The finding to read first: one that hurts a VM, else one that needs action, else any that is left.
function mainFinding(host) {
  const left = host.findings.filter((finding) => !finding.removed || report.check_mode);
  const alarms = left.filter((finding) => finding.needs_action);
  return alarms.find((finding) => hurtBy(host, finding).length) ?? alarms[0] ?? left[0];
}

function mainCause(host) {
  const trouble = host.errors[0] ?? host.watcher_trouble;
  const finding = mainFinding(host);
  if (!finding) return trouble ? element("span", "cause bad", trouble) : element("span", "cause quiet", host.not_checked[0] ?? host.passed_over);
  const vms = [...new Set(hurtByHost.get(host.name).filter((vm) => !vm.cleared).map(nameOf))];
  const hurts = vms.length ? `Hurts ${vms.slice(0, 3).join(", ")}${vms.length > 3 ? ` and ${vms.length - 3} more` : ""}` : null;
  const alarms = [trouble, hurts].filter(Boolean).map((text) => element("span", "cause bad", text));
  return element("span", "", element("span", "cause", element("b", "", finding.reason_code), ` ${finding.reason}`), ...alarms);
}

function hostRow(host) {
  const status = element("span", host.status_words.replaceAll(" ", "_"), words(host.status_words));
  const cells = [element("span", "", host.name), status, mainCause(host), element("span", "", chart(host), leakRate(host))];
  const row = element("details", "", element("summary", "host-line", ...cells, element("span", "", agentText(host.agent))));
  row.addEventListener("toggle", () => row.append(detail(host)), { once: true });
  return row;
}

const searchTexts = new Map();
function searchText(item) {
  if (!searchTexts.has(item)) {
    const values = (value) => (value && typeof value === "object" ? Object.values(value).map(values).join("\n") : value ?? "");
    const hurt = item.findings ? hurtByHost.get(item.name) : null;
    searchTexts.set(item, values([item, hurt]).toLowerCase());
  }
  return searchTexts.get(item);
}

const hurtByHost = new Map(report.hosts.map((host) => [host.name, []]));
report.hurt_vms.forEach((vm) => hurtByHost.get(vm.flows_on).push(vm));

const FILTERS = {
  status: (host) => [host.status_words],
  kind: (host) => host.findings.map((finding) => finding.kind),
  change: (host) => host.findings.map((finding) => finding.trend).filter(Boolean),
  agent: (host) => (host.agent ? [host.agent.state] : []),
};

function showMatches() {
  const query = byId("search").value.trim().toLowerCase();
  const found = (item) => !query || searchText(item).includes(query);
  const filters = Object.entries(FILTERS).filter(([id]) => byId(id).value);
  const hosts = report.hosts.filter((host) => filters.every(([id, of]) => of(host).includes(byId(id).value)) && found(host));
  byId("count").textContent = `${hosts.length} of ${report.totals.hosts} hosts`;
  showPaged(byId("hosts"), byId("more-hosts"), hosts, hostRow);
  showPaged(byId("hurt"), byId("more-hurt"), report.hurt_vms.filter(found), hurtRow, 10);
  showPaged(byId("gone"), byId("more-gone"), (report.gone ?? []).filter(found), goneRow, 10);
}

for (const [id, of] of Object.entries(FILTERS)) {
  byId(id).append(...[...new Set(report.hosts.flatMap(of))].sort().map((value) => new Option(words(value), value)));
}
byId("filters").addEventListener("input", showMatches);
byId("hurt-section").hidden = !report.hurt_vms.length;
byId("gone-section").hidden = !report.gone?.length;
showTotals();
showTrend();
showMatches();
