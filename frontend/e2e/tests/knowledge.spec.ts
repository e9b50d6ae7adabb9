import { readFileSync } from "node:fs";

import type { Locator, Page } from "@playwright/test";

import { Editor } from "../support/editor";
import { button, clickTwice, pressEnter } from "../support/screens";
import { audit, expect, intercept, test } from "../support/test";

const SAMPLES = "../../crates/documents/tests/samples";
const LEAVE = "# Leave\n\nEverybody gets 27 days of holiday. <img src=x onerror=alert(1)>";

const documents = (page: Page): Locator => page.getByRole("region", { name: "Documents" });
const trial = (page: Page): Locator => page.getByRole("region", { name: "Try a search" });

/** By keyboard. */
async function add(page: Page, files: Record<string, string | Buffer>): Promise<void> {
  const chooser = page.waitForEvent("filechooser");
  await pressEnter(button(page, "Add documents"));
  const payloads = Object.entries(files).map(([name, bytes]) => ({ name, mimeType: "", buffer: Buffer.from(bytes) }));
  await (await chooser).setFiles(payloads);
}

async function search(page: Page, query: string): Promise<void> {
  await trial(page).getByRole("searchbox").fill(query);
  await page.keyboard.press("Enter");
}

async function copyExample(page: Page): Promise<void> {
  const copied = await page.request.post("/api/copies", { data: { id: "policy-question", example: true } });
  expect(copied.status()).toBe(201);
  await page.reload();
}

test("a base is made, filled, searched and deleted", async ({ app, context, page }) => {
  await app.sidebar.getByRole("link", { name: "Knowledge" }).press("Enter");
  await expect(page.getByText("No knowledge bases yet")).toBeVisible();
  await audit(page, "knowledge-empty");
  await pressEnter(button(page, "New knowledge base"));
  const form = page.getByRole("dialog", { name: "New knowledge base" });
  await form.getByLabel("Name").fill("a/b");
  await page.keyboard.press("Enter");
  await expect(form).toContainText("letters, digits");
  await form.getByLabel("Name").fill("Team handbook");
  await clickTwice(button(form, "Create"));
  await expect(documents(page)).toContainText("No documents yet");
  await audit(page, "knowledge-new");
  const second = await context.newPage();
  await second.setViewportSize({ width: 390, height: 760 });
  await second.goto(page.url());

  const pdf = (name: string): Buffer => readFileSync(`${SAMPLES}/${name}.pdf`);
  await add(page, { "leave.md": LEAVE, "invoice.pdf": pdf("libreoffice"), "scan.pdf": pdf("scan") });
  await expect(documents(page).getByRole("status")).toHaveText("3 documents · 1 not read whole");
  await expect(documents(page).getByRole("listitem").first()).toContainText(/scan\.pdf.*picture with no text/);
  await search(page, "How many holidays?");
  await expect(trial(page).getByRole("listitem")).toHaveText([/leave\.md[^]*27 days/]);
  await page.reload();
  await expect(trial(page)).toContainText("27 days");

  await add(page, { "leave.md": LEAVE.replace("27", "30") });
  await expect(documents(page)).toContainText("Another document has this name.");
  await audit(page, "knowledge");
  await clickTwice(button(documents(page), "Replace"));
  await expect(trial(page)).toContainText("30 days");
  await expect(documents(second).getByRole("listitem")).toHaveCount(3);
  await search(second, "invoice");
  await expect(trial(second)).toContainText("invoice.pdf, page 1");
  await audit(second, "knowledge-narrow");

  await pressEnter(button(page, "Delete leave.md"));
  await clickTwice(button(page.getByRole("dialog"), "Delete"));
  await expect(trial(page)).toContainText("No passage has these words.");
  await expect(button(page, "Add documents")).toBeFocused();
  await button(page, "Delete knowledge base").click();
  await button(page.getByRole("dialog"), "Delete").click();
  await expect(page.getByText("No knowledge bases yet")).toBeVisible();
  await expect(second.getByText("No such knowledge base")).toBeVisible();
});

test("the page says why the server refuses", async ({ app, page }) => {
  await copyExample(page);
  await app.sidebar.getByRole("link", { name: "Knowledge" }).click();
  await expect(page.locator(".knowledge-foot")).toContainText("Policy question");
  await intercept(page, "**/api/knowledge/*/*", (route) => route.fulfill({ status: 500, json: { error: "The disk is full." } }));
  await add(page, { "notes.txt": "Notes." });
  await expect(documents(page)).toContainText("The disk is full.");
  await search(page, "hotel");
  await expect(trial(page)).toContainText("The disk is full.");
  await audit(page, "knowledge-refused");
  await page.unroute("**/api/knowledge/*/*");
  await pressEnter(button(page, "Leave out notes.txt"));
  await button(trial(page), "Try again").click();
  await expect(trial(page)).toContainText("140 euros");
  await expect(documents(page).getByRole("listitem")).toHaveCount(3);
});

test("a reply shows its sources, and each opens its passage", async ({ app, model, page }) => {
  await copyExample(page);
  await app.choose("Policy question");
  model.replies.push("You get 27 days a year.");
  await app.send("How much holiday do I get, and what may a hotel cost?");
  await app.turn().expectStatus("completed");
  expect(model.requests[0]?.messages.at(-1)?.content).toContain("27 days of paid holiday");
  await audit(page, "sources");
  await page.reload();
  const source = button(app.turn().reply.getByRole("group", { name: "Sources" }), "leave.md");
  await source.press("Enter");
  await expect(page.getByRole("dialog", { name: "leave.md" })).toContainText("27 days of paid holiday");
  await audit(page, "source");
  await page.keyboard.press("Escape");
  await expect(source).toBeFocused();
  await page.setViewportSize({ width: 390, height: 760 });
  await clickTwice(source);
  await audit(page, "source-narrow");
});

test("the forms of a step and of an agent offer the bases", async ({ app, page }) => {
  await copyExample(page);
  await app.openLibrary();
  await button(app.entry("Policy writer"), "Edit").click();
  await page.getByLabel("Search the documents in sample-policies").check();
  await audit(page, "agent-knowledge");
  await button(page.getByRole("dialog").last(), "Save").click();
  await expect
    .poll(async () => (await (await page.request.get("/api/knowledge/sample-policies")).json()).used_by.length)
    .toBe(2);
  const editor = new Editor(page);
  await editor.open("policy-question");
  await editor.card("search").click();
  await expect(editor.form.getByLabel("Knowledge base")).toHaveValue("sample-policies");
  await audit(page, "search-form");
});
