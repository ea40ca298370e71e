// One query: its status and controls, over its charts and plan, its tail, or its definition.

import { call, poll, queryPath } from "./api.js";
import { batchCharts } from "./batches.js";
import { clusterTables } from "./cluster.js";
import { codeLines } from "./code.js";
import { html, icon, renderer } from "./dom.js";
import { ago, bytes, capitalized, count, duration, plural, watermarkLag } from "./format.js";
import { planGraph } from "./plan.js";
import { tail } from "./tail.js";
import {
  actionButton,
  ask,
  badge,
  emptyState,
  errorText,
  isActive,
  link,
  notice,
  startStopButton,
  tile,
} from "./widgets.js";

// Each is a label, and a function from an output's status to the tile's value, note and tone.
const TILES = [
  [
    "Rows in",
    (status) => [
      count(status.input_rows),
      status.last_batch_at ? `last batch ${ago(status.last_batch_at)}` : "no batch yet",
    ],
  ],
  [
    "Rows out",
    (status) => [
      count(status.output_rows),
      `in ${count(status.batches)} ${status.batches === 1 ? "batch" : "batches"}`,
    ],
  ],
  [
    "Late rows",
    (status) => [count(status.late_rows), plural(status.bad_rows, "bad row"), status.late_rows > 0 ? "warning" : ""],
  ],
  ["Watermark lag", (status) => [duration(watermarkLag(status.watermark)), status.watermark ?? "no watermark"]],
  ["State", (status) => [bytes(status.state_bytes), plural(status.state_rows, "row")]],
  ["Restarts", (status) => [count(status.restarts), "after a failure", status.restarts > 0 ? "warning" : ""]],
];

// A tab gives its element, and an `update` that takes the query's status.
const TABS = {
  overview({ name, output, signal }) {
    const [charts, plan, cluster] = [batchCharts(signal), planGraph(), clusterTables()];
    const get = (part) => call("GET", queryPath(name, part, output), { signal });
    async function update(query) {
      cluster.update(statusOf(query, output).cluster);
      const [batches, { operators }] = await Promise.all([get("/progress/recent"), get("/plan")]);
      charts.update(batches);
      plan.update(operators);
    }
    return { element: html("div.dashboard", cluster.element, charts.element, plan.element), update };
  },

  tail({ name, output, signal }) {
    let active = false;
    const element = tail(queryPath(name, "/tail", output), signal, () => active);
    return { element, update: (query) => (active = isActive(statusOf(query, output).state)) };
  },

  definition() {
    const code = html("div.code");
    const show = renderer(code, (text) => codeLines(text.trimEnd()));
    return { element: html("section.card", code), update: (query) => show(query.definition) };
  },
};

const statusOf = (query, output) => query.outputs.find((each) => each.name === output) ?? query.outputs[0] ?? query;

function notices({ state, error, notes }) {
  const [tone, title] = {
    failed: ["bad", "The query failed, and a retry cannot help"],
    restarting: ["warning", "The query failed, and will be tried again"],
  }[state] ?? ["plain", "The last error"];
  const when = error && html("span.note", new Date(error.at).toLocaleString());
  return [
    error && notice(tone, title, when, errorText(error.message)),
    notes.map((note) => notice("plain", "Note", html("p", note))),
  ];
}

async function drain(name, changed) {
  const warning = html(
    "p",
    "It reads what is there, closes every open window and finishes. Its checkpoint takes no more input after that.",
  );
  if (await ask(`Drain ${name}?`, warning, "Drain")) changed(await call("POST", queryPath(name, "/drain")));
}

async function remove(name) {
  const box = html("input", { type: "checkbox" });
  const body = [
    html("p", "It stops, and the daemon forgets it. Its output stays."),
    html("label", box, "Delete its checkpoint too"),
  ];
  if (!(await ask(`Delete ${name}?`, body, "Delete"))) return;
  await call("DELETE", queryPath(name, `?delete_checkpoint=${box.checked}`));
  location.hash = link();
}

function controls(name, { active, origin }, changed) {
  return [
    startStopButton(active ? "button" : "button.primary", name, active, changed),
    active && actionButton("button", "drain", "Drain", () => drain(name, changed)),
    origin === "api" && [
      html("a.button", { href: link("queries", name, "edit") }, icon("edit"), "Edit"),
      actionButton("button", "trash", "Delete", () => remove(name)),
    ],
  ];
}

function tabLinks(name, tab, output, outputs) {
  const to = (tabName, outputName) => link("queries", name, tabName, ...(outputName ? [outputName] : []));
  const entry = (href, isCurrent, ...body) => html("a", { href, "aria-current": isCurrent && "page" }, body);
  const outputEntry = (each) =>
    entry(to(tab, each.name), each.name === (output ?? outputs[0].name), each.name, badge(each.state));
  return [
    html(
      "nav",
      { "aria-label": "Views" },
      Object.keys(TABS).map((each) => entry(to(each, output), each === tab, capitalized(each))),
    ),
    outputs.length > 1 && html("nav", { "aria-label": "Outputs" }, outputs.map(outputEntry)),
  ];
}

export function queryView({ signal, isAdmin }, name, tab, output) {
  if (!Object.hasOwn(TABS, tab)) tab = "overview";
  const [state, waiting, actions] = [html("span"), html("span.waiting"), html("div.actions")];
  const [messages, tabs, page] = [html("div.stack"), html("div.tabs"), html("div.stack")];
  const tiles = TILES.map(([label]) => tile(label));
  const content = TABS[tab]({ name, output, signal });

  const showState = renderer(state, badge);
  const showWaiting = renderer(
    waiting,
    (reasons) => reasons.length > 0 && [icon("clock"), capitalized(reasons.join("; "))],
  );
  const showControls = renderer(actions, (facts) => isAdmin && controls(name, facts, show));
  const showNotices = renderer(messages, notices);
  const showTabs = renderer(tabs, (outputs) => tabLinks(name, tab, output, outputs));
  const heading = html(
    "div.heading",
    html("a.parent", { href: link() }, "Queries"),
    html("h1", name),
    state,
    waiting,
    actions,
  );
  const parts = [
    heading,
    messages,
    html(
      "div.tiles",
      tiles.map((each) => each.element),
    ),
    tabs,
    content.element,
  ];
  const showPage = renderer(page, (problem) =>
    problem ? emptyState(`${name} cannot be shown`, problem, html("a.button", { href: link() }, "All queries")) : parts,
  );

  function show(query) {
    const status = statusOf(query, output);
    showState(query.state);
    showWaiting(status.waiting_for);
    showControls({ active: query.outputs.some((each) => isActive(each.state)), origin: query.origin });
    showNotices({ state: query.state, error: query.error, notes: query.notes });
    showTabs(query.outputs.map((each) => ({ name: each.name, state: each.state })));
    TILES.forEach(([, figures], index) => tiles[index].update(...figures(status)));
  }

  async function refresh() {
    const query = await call("GET", queryPath(name), { signal });
    show(query);
    await content.update(query);
    showPage(null);
  }
  poll(signal, refresh, (error) => error.status >= 400 && error.status < 500 && showPage(error.message));
  return { title: name, element: page };
}
