// Wrote this folder's databases with Baton 0.1, and beside each what that version said of it:
//
//     node make.mjs PATH_TO_BATON postgres://USER@HOST/EMPTY_DATABASE
//
// `pg_dump` and `sqlite3` must be on PATH. For a later release, copy the folder and leave this one.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import os from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

const [baton, postgres] = process.argv.slice(2);
const here = (name) => new URL(name, import.meta.url).pathname;

const model = http.createServer(async (request, response) => {
  const body = JSON.parse(Buffer.concat(await request.toArray()));
  const input = body.messages.at(-1).content;
  if (input === "refuse") return response.writeHead(400).end('{"error": {"message": "not now"}}');
  const choices = [{ delta: { content: `re:${input}` }, finish_reason: "stop" }];
  const chunk = { choices, usage: { prompt_tokens: 3, completion_tokens: 2 } };
  response.writeHead(200, { "content-type": "text/event-stream" });
  response.end(`data: ${JSON.stringify(chunk)}\n\ndata: [DONE]\n\n`);
});
await once(model.listen(0, "127.0.0.1"), "listening");

async function fill(address) {
  async function call(method, route, body) {
    const headers = { "content-type": "application/json" };
    const response = await fetch(address + route, { method, headers, body: JSON.stringify(body) });
    const text = await response.text();
    if (!response.ok) throw new Error(`${method} ${route}: ${text}`);
    return text && JSON.parse(text);
  }
  async function until(route, isSo) {
    while (!isSo(await call("GET", route))) await sleep(20);
  }
  const runs = {};
  const rest = (run) => until(run, ({ status }) => !["queued", "running"].includes(status));
  async function start(name, route, body) {
    const made = await call("POST", route, body);
    runs[name] = `/api/runs/${made.id ?? made.info.id}`;
    const hasFailedOnce = (log) => log.entries.some(({ title }) => title === "Waiting");
    if (!name.startsWith("retry")) return rest(runs[name]);
    await until(runs[name], ({ steps }) => steps.length > 0);
    await until(`${runs[name]}/steps/0`, hasFailedOnce);
  }
  const job = (name, workflow = name) => start(name, "/api/runs", { workflow });

  await start("order", "/api/runs", { workflow: "order", inputs: { count: 3 } });
  for (const name of ["divide", "ask", "approve", "both", "limit-late", "retry-late"]) await job(name);
  await job("cancelled", "ask");
  await call("POST", `${runs.cancelled}/cancel`);
  await start("rerun", `${runs.divide}/rerun`, { step: 1, variables: { "Local.n": 4 } });
  const { key } = (await call("GET", runs.both)).questions[1];
  await call("POST", `${runs.both}/answer`, { key, text: "två" });
  await rest(runs.both);

  const chats = {};
  for (const [name, workflow] of [["count", "count"], ["plain", null]]) {
    chats[name] = `/api/chats/${(await call("POST", "/api/chats", { workflow })).id}`;
    for (const text of ["one", "two"]) {
      const steering = { reasoning_effort: "low" };
      await start(`${name} ${text}`, `${chats[name]}/messages`, { text, steering });
    }
  }

  const { revision } = await call("POST", "/api/files", { name: "notes", text: "# first\n" });
  await call("PUT", "/api/files/notes", { text: "# second\r\n", base: revision });
  await call("DELETE", "/api/files/notes");

  // Their time comes after the server has been killed.
  const due = ["limit-soon", "retry-soon"];
  for (const name of due) await job(name);

  const [reports, others] = [{}, {}];
  for (const [name, run] of Object.entries(runs)) {
    if (!due.includes(name)) reports[run] = await call("GET", run);
  }
  const lists = ["/api/chats", "/api/runs?workflow=both", "/api/runs?workflow=divide", "/api/versions?file=notes"];
  for (const route of [...lists, "/api/versions/1", "/api/versions/2"]) others[route] = await call("GET", route);
  return { runs, chats, reports, others };
}

async function record(name, env) {
  const data = fs.mkdtempSync(path.join(os.tmpdir(), "baton-"));
  fs.cpSync(here("agents"), path.join(data, "agents"), { recursive: true });
  const server = spawn(baton, ["serve", "--port", "0", "--data", data], {
    stdio: ["ignore", "pipe", "inherit"],
    env: {
      OPENAI_BASE_URL: `http://127.0.0.1:${model.address().port}/v1`,
      OPENAI_MODEL: "scripted",
      WORKFLOW_FUNCTION_ACTIONS_ENABLED: "true",
      ...env,
    },
  });
  const [line] = await once(server.stdout, "data");
  try {
    const said = await fill(String(line).trim().split(" ").at(-1));
    fs.writeFileSync(here(`${name}.json`), `${JSON.stringify(said)}\n`);
  } finally {
    server.kill("SIGKILL");
    await once(server, "exit");
  }
  return data;
}

const file = path.join(await record("sqlite", {}), "baton.db");
execFileSync("sqlite3", [file, "PRAGMA wal_checkpoint(TRUNCATE)"]);
fs.copyFileSync(file, here("sqlite.db"));

await record("postgres", { DATABASE_URL: postgres });
const dump = execFileSync("pg_dump", ["--no-owner", "--inserts", postgres], { encoding: "utf8" });
// Only psql knows these commands.
fs.writeFileSync(here("postgres.sql"), dump.replace(/^\\(un)?restrict .*\n/gm, ""));
model.close();
