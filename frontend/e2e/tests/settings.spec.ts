import { readFileSync } from "node:fs";

import { ScriptedModel } from "../support/model";
import { button } from "../support/screens";
import { audit, expect, intercept, test } from "../support/test";

test("a model is added and tested, and then chosen for one message", async ({ app, model, page }) => {
  const second = new ScriptedModel();
  await button(app.sidebar, "Settings").click();
  await button(page, "Add a model").click();
  const form = page.getByRole("dialog", { name: "Add a model" });
  await form.getByLabel("Provider").selectOption("Ollama");
  await expect(form.getByLabel("Address")).toHaveValue(/11434/);
  await form.getByLabel("Address").fill(await second.start());
  await form.getByLabel("Key").fill("sk-not-for-browsers");
  await form.getByLabel("Model", { exact: true }).fill("small");
  await button(form, "Test connection").click();
  await expect(form).toContainText("You said: Say hello.");
  await form.getByLabel("Input price").fill("0.4");
  await form.getByLabel("Output price").fill("1.6");
  await audit(page, "model-form");
  await button(form, "Save").click();
  await expect(page.getByRole("dialog", { name: "Settings" }).getByRole("listitem")).toHaveCount(2);
  await expect(form).toBeHidden();
  await expect(page.getByText("0.4 in and 1.6 out, for a million tokens")).toBeVisible();
  await audit(page, "models");
  await page.keyboard.press("Escape");

  await app.composer.getByLabel("Model", { exact: true }).selectOption("small");
  await app.composer.getByLabel("Reasoning effort").selectOption("high");
  await app.composer.getByLabel("Verbosity").selectOption("low");
  await button(app.composer, "Structured output").click();
  await app.send('{"ok": true}');
  await app.turn().expectStatus("completed");
  await audit(page, "steering");
  expect(model.requests).toEqual([]);
  expect(second.requests[1]).toMatchObject({ reasoning_effort: "high", verbosity: "low" });
  // A format would keep such a provider from calling the agent's tools, so the instructions ask for it.
  expect(second.requests[1]).toHaveProperty("tools");
  expect(second.requests[1]).not.toHaveProperty("response_format");
  expect(second.requests[1]?.messages[0]?.content).toContain("JSON");
  expect(second.requests[0]?.messages[0]?.content).not.toContain("JSON");
  await app.choose("Tour");
  await expect(app.composer.getByLabel("Reasoning effort")).toBeHidden();
  second.stop();
});

test("an MCP tool is switched on, and an agent's call of it waits for approval", async ({ app, baton, page }) => {
  await baton.restartWithMcpServers();
  await page.reload();
  await button(app.sidebar, "Settings").click();
  await page.getByRole("tab", { name: "Tools" }).click();
  await expect(page.getByRole("alert")).toContainText("the MCP server absent failed");
  const switched = page.waitForResponse((response) => response.request().method() === "PUT");
  await page.getByRole("checkbox", { name: "shout" }).check();
  await switched;
  await audit(page, "tools");
  await page.keyboard.press("Escape");

  await app.send("CALL shout");
  await expect(app.turn().question).toContainText(/helper\/shout.*quiet words/s);
  await audit(page, "approval");
  await button(app.turn().question, "Approve").click();
  await expect(app.turn().reply).toContainText(/helper\/shout.*You said: QUIET WORDS/s);
});

test("an agent is made, changed and deleted, and its file keeps what the form does not show", async ({ app, baton, page }) => {
  await app.openLibrary();
  await button(app.library, "Create").click();
  await button(app.library, "New Agent").click();
  const form = page.locator(".agent-form");
  await form.getByRole("tab", { name: "YAML" }).click();
  const yaml = form.getByRole("textbox", { name: "YAML" });
  await expect(form.getByLabel("Name", { exact: true })).toHaveValue("New agent");
  await yaml.fill("# Keep it short.\nkind: Prompt\nname: Sorter\ninstructions: Sort.\nmetadata: {team: ops}\n");
  await expect(form.getByLabel("Name", { exact: true })).toHaveValue("Sorter");
  await form.getByLabel("Instructions").press("End");
  await page.keyboard.type(" Be brief.");
  await form.getByLabel("Temperature").fill("0.2");
  await button(form, "Add a field").click();
  await form.getByLabel("Field name").fill("team");
  await form.getByRole("checkbox", { name: "current_time" }).check();
  await expect(yaml).toHaveValue(/current_time/);
  await audit(page, "agent-form");
  await button(form, "Save").click();
  await expect(app.entry("Sorter")).toContainText("Prompt");
  const saved = readFileSync(baton.pathOf("sorter.yaml"), "utf8");
  expect(saved).toMatch(/^# Keep it short\.\n.*instructions: Sort\. Be brief\.\nmetadata: \{team: ops\}\n/s);
  expect(saved).toMatch(/temperature: 0\.2.*team:.*required: true/s);

  await button(app.entry("Sorter"), "Edit").click();
  await expect(form.getByLabel("Field name")).toHaveValue("team");
  await button(form, "Remove the field").click();
  await expect(yaml).not.toHaveValue(/outputSchema/);
  await page.keyboard.press("Escape");
  await button(page.getByRole("dialog", { name: "Discard your changes?" }), "Discard").click();
  await button(app.entry("Sorter"), "Delete").click();
  await button(page.getByRole("dialog", { name: /^Delete this/ }), "Delete").click();
  await expect(app.entry("Sorter")).toHaveCount(0);
});

test("with a token, the app asks to sign in first", async ({ app, baton, page }) => {
  await baton.restartWith({ BATON_TOKEN: "open-sesame" });
  await page.reload();
  await page.getByLabel("Token").fill("wrong");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("alert")).toContainText("not this server's token");
  await audit(page, "sign-in");
  await page.getByLabel("Token").fill("open-sesame");
  await page.keyboard.press("Enter");
  await app.run("Tour", "go", "completed");
});

test("a job that finds no free place shows as queued, and then runs", async ({ app, baton, model, page }) => {
  await baton.restartWith({ BATON_MAX_JOBS: "1" });
  await baton.startJob("relay", "HOLD");
  await expect.poll(() => model.requests.length).toBe(1);
  await baton.startJob("tour");
  await page.goto("/runs");
  await expect(app.runRows.first()).toContainText(/queued/i);
  await baton.restartWith({ BATON_MAX_JOBS: "2" });
  await expect(app.runRows.first()).toContainText(/completed/i);
});

test("an MCP server that is ticked in the agent form asks before each of its tools", async ({ app, baton, page }) => {
  await baton.restartWithMcpServers();
  await page.request.put("/api/tools", { data: { server: "helper", tools: ["shout", "whisper"] } });
  await page.reload();
  const form = page.locator(".agent-form");
  const asks = (tool: string) => form.getByLabel(`Ask for approval: ${tool}`);
  await app.openLibrary();
  await button(app.entry("Echo"), "Activate").click();
  await button(app.entry("Echo"), "Edit").click();
  await form.getByLabel("helper (MCP)").check();
  await expect(asks("whisper")).toBeChecked();
  await expect(asks("shout")).toBeDisabled();
  await asks("whisper").scrollIntoViewIfNeeded();
  await audit(page, "agent-tools");
  await button(form, "Save").click();
  await expect(form).toHaveCount(0);
  await page.keyboard.press("Escape");

  await app.send("CALL whisper");
  await button(app.turn().question, "Reject").click();
  await app.turn().expectStatus("completed");
  await expect(app.turn().reply.locator(".tool-call")).toHaveText(/^\s*Did not run helper\/whisper\s*rejected$/);
  await audit(page, "rejected-call");

  await app.openLibrary();
  await button(app.entry("Echo"), "Edit").click();
  await asks("whisper").uncheck();
  await button(form, "Save").click();
  await expect(form).toHaveCount(0);
  await page.keyboard.press("Escape");
  await app.send("CALL whisper");
  await expect(app.turn(2).reply.locator(".tool-call")).toHaveText("Used helper/whisper");
});

test("an agent's change that did not reach the server is not saved without", async ({ app, baton, page }) => {
  await app.openLibrary();
  await button(app.entry("Echo"), "Edit").click();
  const form = page.locator(".agent-form");
  await expect(form.getByLabel("Description")).toBeVisible();
  await intercept(page, "**/agent-form", (route) => route.abort(), { times: 1 });
  await form.getByLabel("Description").fill("Mine.");
  await expect(form.getByRole("alert")).toContainText("cannot be reached");
  baton.writeFile("echo.yaml", "kind: Prompt\nname: Echo\ninstructions: Theirs.\n");
  await button(form, "Save").click();
  await expect(form.getByRole("alert")).toContainText("changed on disk");
  await button(form, "Save").click();
  await expect.poll(() => baton.readFile("echo.yaml")).toContain("description: Mine.");
});

test("switching a tool leaves the others as another tab has set them", async ({ app, baton, page }) => {
  await baton.restartWithMcpServers();
  const enable = (tools: string[]) => page.request.put("/api/tools", { data: { server: "helper", tools } });
  await enable(["shout"]);
  await page.reload();
  await button(app.sidebar, "Settings").click();
  await page.getByRole("tab", { name: "Tools" }).click();
  await expect(page.getByRole("checkbox", { name: "shout" })).toBeChecked();
  await enable([]);
  const switched = page.waitForRequest((request) => request.method() === "PUT");
  await page.getByRole("checkbox", { name: "whisper" }).check();
  expect((await switched).postDataJSON().tools).toEqual(["whisper"]);
});
