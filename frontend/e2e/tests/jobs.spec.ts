import { readFileSync } from "node:fs";

import { button } from "../support/screens";
import { audit, expect, intercept, test } from "../support/test";

test("a job starts from a form of its inputs, and can be downloaded and run again", async ({
  app,
  page,
}) => {
  await app.openLibrary();
  await button(app.entry("Order"), "Run as job").click();
  const form = page.getByRole("dialog", { name: "Run Order as a job" });
  await expect(form.getByLabel("quantity")).toHaveValue("2");
  await form.getByLabel("quantity").fill("many");
  await button(form, "Start job").click();
  await expect(form).toContainText("This is required.");
  await expect(form).toContainText("Enter a whole number.");
  await audit(page, "job-form");

  await form.getByLabel("product").fill("tea");
  await form.getByLabel("quantity").fill("4");
  await form.getByLabel("speed").selectOption("express");
  await form.getByLabel("gift").selectOption("true");
  await button(form, "Start job").click();
  await expect(app.runPage.panel).toContainText("5 of tea, express, gift True");
  await app.runPage.expectStates({ confirm: "done" });

  const download = page.waitForEvent("download");
  await page.getByRole("link", { name: "Download log" }).click();
  expect(readFileSync(await (await download).path(), "utf8")).toContain("5 of tea");

  const first = page.url();
  await button(page, "Run again").click();
  await expect(page).not.toHaveURL(first);
  await expect(app.runPage.panel).toContainText("5 of tea, express, gift True");
  await page.getByRole("link", { name: "Original run" }).click();
  await expect(page).toHaveURL(first);
});

test("a waiting job is counted in the sidebar, and answered from the list", async ({
  app,
  baton,
  page,
}) => {
  await baton.startJob("tour", "The weekly check");
  await baton.startJob("doomed", "Try the division");
  await baton.startJob("survey");
  await app.sidebar.getByRole("link", { name: "Runs" }).click();
  await expect(app.runRows).toHaveText([/waiting for input/, /failed.*42/s, /completed/]);
  await button(app.runRows, "Answer").click();
  await audit(page, "runs");

  await expect(app.sidebar.getByRole("link", { name: "Inbox 1 waiting" })).toBeVisible();
  await page.getByLabel("Status").selectOption("waiting");
  await expect(app.runRows).toHaveText([/Survey/]);
  await button(page, "Large").click();
  await page.getByLabel("Your answer", { exact: true }).press("Enter");
  await expect(page.getByText("No runs match")).toBeVisible();
  await expect(app.sidebar).not.toContainText("waiting");
});

test("the history is paged and filtered, and its address keeps the filter", async ({
  app,
  baton,
  page,
}) => {
  await page.goto("/runs");
  await expect(page.getByText("No runs yet")).toBeVisible();
  await audit(page, "no-runs");
  await baton.startJob("doomed", "the oldest");
  for (let count = 0; count < 25; count++) await baton.startJob("tour");
  // A list that is one run behind is full too, and its next page begins elsewhere.
  await baton.startJob("tour", "the newest");
  await expect(app.runRows.first()).toContainText("the newest");
  await expect(app.runRows).toHaveCount(25);
  await expect(app.runRows.filter({ hasText: "Tour" })).toHaveCount(25);
  await button(page, "Older").click();
  await expect(app.runRows).toHaveText([/Tour/, /the oldest/]);
  await expect(button(page, "Older")).toBeDisabled();

  await page.getByLabel("Status").selectOption("failed");
  await expect(app.runRows).toHaveText([/Doomed/]);
  await page.getByLabel("Workflow", { exact: true }).selectOption("Tour");
  await page.reload();
  await expect(page.getByLabel("Workflow", { exact: true })).toHaveValue("tour");
  await expect(page.getByText("No runs match")).toBeVisible();
  await page.goBack();
  await app.runRows.getByRole("link", { name: "Doomed" }).click();
  await app.runPage.expectStates({ divide: "failed" });
  await audit(page, "run-failed");
});

test("a job is cancelled from its page, and deleted from the list", async ({
  app,
  baton,
  page,
}) => {
  const address = `/runs/${await baton.startJob("relay", "HOLD")}`;
  await page.goto(address);
  await app.runPage.expectStates({ ask: "running" });
  await button(page, "Cancel").click();
  await app.runPage.expectStates({ ask: "cancelled", close: "pending" });
  await audit(page, "run-cancelled");

  await app.sidebar.getByRole("link", { name: "Runs" }).click();
  await button(app.runRows, "Delete run").click();
  await button(page.getByRole("dialog"), "Delete").click();
  await expect(page.getByText("No runs yet")).toBeVisible();
  await page.goto(address);
  await expect(page.getByText("This run is gone")).toBeVisible();
});

test("a page that fails to load says so, and can be tried again", async ({ app, baton, page }) => {
  await baton.startJob("tour");
  await intercept(page, "**/api/runs?*", (route) =>
    route.fulfill({ status: 500, json: { error: "The disk is full." } }),
  );
  await page.goto("/runs");
  await expect(page.getByText("The disk is full.")).toBeVisible();
  await audit(page, "load-failure");
  await page.unroute("**/api/runs?*");
  await button(page, "Try again").click();
  await expect(app.runRows).toHaveCount(1);
});

test("an input that is emptied does not fall back on its default", async ({ app, baton, page }) => {
  const inputs = "inputs: {note: {type: string, default: Thanks}, count: {type: integer, default: 2}}";
  baton.writeFile("card.yaml", `name: Card\n${inputs}\nactions: [{kind: SendActivity, activity: "{inputs.count} cards: ({inputs.note})"}]`);
  await app.openLibrary();
  await button(app.entry("Card"), "Run as job").click();
  for (const name of ["note", "count"]) await page.getByLabel(name, { exact: true }).clear();
  await button(page, "Start job").click();
  await expect(page.getByLabel("count")).toHaveAccessibleDescription(/cannot be left empty/);
  await page.getByLabel("count").fill("3");
  await button(page, "Start job").click();
  await expect(app.runPage.panel).toContainText("3 cards: ()");
});
