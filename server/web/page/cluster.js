// The workers of a query that runs on many machines, and their tasks.

import { html, renderer } from "./dom.js";
import { bytes, count, NONE, plural } from "./format.js";

const table = (label, headings, rows) =>
  html(
    "div.scroll",
    html("table", { "aria-label": label }, html("thead", html("tr", headings)), html("tbody", rows)),
  );
const numbers = (tag, texts) => texts.map((text) => html(`${tag}.number`, text));
const card = (title, note, body) =>
  html("section.card", html("header", html("h2", title), html("span.note", note)), body);

function members({ group, worker, members, tasks }) {
  const row = (member) => {
    const sum = (key) => member.tasks.reduce((total, task) => total + tasks[task][key], 0);
    const roles = [member.leader && "leader", member.name === worker && "this worker"].filter(Boolean);
    return html(
      "tr",
      html("th", { scope: "row" }, member.name, roles.length > 0 && html("span.note", ` ${roles.join(", ")}`)),
      html("td", member.tasks.join(", ") || NONE),
      numbers("td", [count(sum("lag_rows")), count(sum("state_rows"))]),
    );
  };
  const headings = [html("th", "Worker"), html("th", "Tasks"), numbers("th", ["Lag", "State rows"])];
  return card("Workers", `${plural(members.length, "member")} of ${group}`, table("Workers", headings, members.map(row)));
}

function tasks({ tasks, repartitioned_bytes: sent }) {
  const row = (task) =>
    html(
      "tr",
      html("th", { scope: "row" }, String(task.id)),
      html("td", task.member ?? "unassigned"),
      html("td", task.partitions.join(", ") || NONE),
      numbers("td", [`${task.first_key_group}–${task.last_key_group}`, count(task.lag_rows), count(task.state_rows)]),
    );
  const headings = [
    ["Task", "Worker", "Partitions"].map((text) => html("th", text)),
    numbers("th", ["Key groups", "Lag", "State rows"]),
  ];
  return card("Tasks", `${bytes(sent)} repartitioned`, table("Tasks", headings, tasks.map(row)));
}

export function clusterTables() {
  const element = html("div.cluster");
  return { element, update: renderer(element, (cluster) => cluster && [members(cluster), tasks(cluster)]) };
}
