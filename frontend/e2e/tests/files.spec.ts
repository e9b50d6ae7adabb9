import { readFileSync } from "node:fs";

import type { Locator, Page } from "@playwright/test";

import { Editor } from "../support/editor";
import { button, clickTwice, pressEnter } from "../support/screens";
import { audit, expect, intercept, test } from "../support/test";

const LARGE_ORDERS = `name: Large orders
inputs:
  orders: {type: file, required: true, description: A spreadsheet of orders.}
actions:
  - {kind: ReadFile, id: read, file: =Workflow.Inputs.orders, as: table, variable: Local.rows, columns: {sum: number}}
  - {kind: WriteFile, id: write, name: large.csv, content: "=Filter(Local.rows, sum > 10)"}
`;
const RECEIPT = `name: Receipt
actions:
  - {kind: Question, id: ask, question: Please add the receipt., entity: File, variable: Local.receipt}
  - {kind: ReadFile, id: read, file: =Local.receipt, variable: Local.text}
  - {kind: SendActivity, id: say, activity: "It says: {Local.text}"}
`;
const ORDERS = "id;sum\n007;12,5\n008;3\n";
const LARGE = "id,sum\r\n007,12.5\r\n";

/** By keyboard. */
async function choose(page: Page, opener: Locator, name: string, text: string): Promise<void> {
  const chooser = page.waitForEvent("filechooser");
  await opener.press("Enter");
  await (await chooser).setFiles({ name, mimeType: "text/plain", buffer: Buffer.from(text) });
}

function hand(target: Locator, type: "drop" | "paste", name: string, size: number): Promise<void> {
  return target.evaluate(
    (element: Element, [type, name, size]: [string, string, number]): void => {
      const data = new DataTransfer();
      data.items.add(new File(["x".repeat(size)], name));
      const options = { bubbles: true, cancelable: true, dataTransfer: data, clipboardData: data };
      element.dispatchEvent(type === "drop" ? new DragEvent(type, options) : new ClipboardEvent(type, options));
    },
    [type, name, size] as [string, string, number],
  );
}

async function downloaded(page: Page, scope: Locator, name: string): Promise<string> {
  const download = page.waitForEvent("download");
  await scope.getByRole("link", { name }).press("Enter");
  expect((await download).suggestedFilename()).toBe(name);
  return readFileSync(await (await download).path(), "utf8");
}

test.beforeEach(async ({ app, baton }): Promise<void> => {
  baton.writeFile("large-orders.yaml", LARGE_ORDERS);
  baton.writeFile("receipt.yaml", RECEIPT);
  await app.page.reload();
});

test("files are attached, dropped and pasted, outlast a reload, and reach the model", async ({ app, model, page }) => {
  await choose(page, button(app.composer, "Attach files"), "notes.txt", "The key is under the mat.");
  await hand(page.locator(".transcript-scroll"), "drop", "dropped.txt", 3);
  await hand(app.messageBox, "paste", "pasted.txt", 4);
  await expect(button(app.composer, "Send")).toBeEnabled();
  await page.reload();
  await expect(app.composer.locator(".file")).toHaveText(["notes.txt", "dropped.txt", "pasted.txt"]);
  await pressEnter(button(app.composer, "Remove dropped.txt"));
  await expect(app.messageBox).toBeFocused();
  await clickTwice(button(app.composer, "Send"));
  await app.turn().expectStatus("completed");
  await expect(app.turns).toHaveCount(1);
  await expect(app.composer.locator(".file")).toHaveCount(0);
  expect(model.requests[0]?.messages.at(-1)?.content).toMatch(/under the mat[^]*xxxx/);
  expect(await downloaded(page, app.turns, "notes.txt")).toBe("The key is under the mat.");
  await page.goto("/");
  await expect(app.messageBox).toBeVisible();
  await expect(app.composer.locator(".file")).toHaveCount(0);
});

test("a message waits for its uploads, and a refused one says why", async ({ app, page }) => {
  await app.messageBox.fill("Have a look at these.");
  await intercept(page, "**/api/uploads", (route) => route.fulfill({ status: 500, json: { error: "The disk is full." } }));
  await hand(app.messageBox, "paste", "minutes.docx", 3);
  await expect(app.composer).toContainText("The disk is full.");
  await hand(app.messageBox, "paste", "film.mov", 51 << 20);
  await expect(app.composer).toContainText("larger than the limit");
  await intercept(page, "**/api/uploads", (): void => {});
  await hand(app.messageBox, "paste", "A report with a very long name, final version 2.pdf", 3);
  await expect(app.composer.getByRole("progressbar")).toBeVisible();
  await audit(page, "attachments");
  await page.setViewportSize({ width: 390, height: 760 });
  await audit(page, "attachments-narrow");
  for (const name of ["minutes.docx", "film.mov", "A report"]) {
    await expect(button(app.composer, "Send")).toBeDisabled();
    await app.composer.getByRole("button", { name: `Remove ${name}` }).click();
  }
  await expect(button(app.composer, "Send")).toBeEnabled();
});

test("an attachment fills an input, and the reply has a download", async ({ app, context, page }) => {
  await app.choose("Large orders");
  await app.send("Here");
  await expect(page.locator(".composer-area")).toContainText("attach a file");
  await choose(page, button(app.composer, "Attach files"), "orders.csv", ORDERS);
  await app.send("The orders for March");
  await app.turn().expectStatus("completed");
  expect(await downloaded(page, app.turn().reply, "large.csv")).toBe(LARGE);
  await audit(page, "download");
  const second = await context.newPage();
  await second.setViewportSize({ width: 390, height: 760 });
  await second.goto(page.url());
  expect(await downloaded(second, second.getByRole("article"), "large.csv")).toBe(LARGE);
  await audit(second, "download-narrow");
});

test("a question takes a file, in its form or from the composer", async ({ app, page }) => {
  await app.run("Receipt", "Start", "waiting");
  const form = app.turn().root.locator(".question");
  await expect(button(form, "Answer")).toBeDisabled();
  await hand(form.locator(".file-picker"), "drop", "taxi.txt", 2);
  await expect(button(form, "Answer")).toBeEnabled();
  await expect(app.composer.locator(".file")).toHaveCount(0);
  await audit(page, "file-question");
  await clickTwice(button(form, "Answer"));
  await expect(app.turn().reply).toContainText(/taxi\.txt[^]*It says: xx/);

  await app.send("Again");
  await app.turn(2).expectStatus("waiting");
  await app.send("No file");
  await expect(page.locator(".composer-area")).toContainText("asks for a file");
  await choose(page, button(app.composer, "Attach files"), "train.txt", "42 EUR");
  await app.send("");
  await expect(app.turn(2).reply).toContainText("It says: 42 EUR");
  await expect(app.composer.locator(".file")).toHaveCount(0);
});

test("a job and a test run have a picker", async ({ app, page }) => {
  await app.openLibrary();
  await button(app.entry("Large orders"), "Run as job").click();
  const form = page.getByRole("dialog", { name: "Run Large orders as a job" });
  await button(form, "Start job").click();
  await expect(form).toContainText("This is required.");
  await choose(page, button(form, "Choose a file"), "orders.csv", ORDERS);
  await expect(form.locator(".file progress")).toBeHidden();
  await audit(page, "file-job-form");
  await button(form, "Start job").click();
  expect(await downloaded(page, app.runPage.panel, "large.csv")).toBe(LARGE);
  expect(await downloaded(page, page.locator(".given"), "orders.csv")).toBe(ORDERS);
  await audit(page, "file-job");

  const editor = new Editor(page);
  await editor.open("large-orders");
  await editor.card("read").click();
  await audit(page, "read-file-form");
  await editor.card("write").click();
  await audit(page, "write-file-form");
  await button(page, "Test run").click();
  await choose(page, button(editor.dialog, "Choose a file"), "orders.csv", ORDERS);
  await expect(editor.dialog.locator(".file progress")).toBeHidden();
  await button(editor.dialog, "Run").click();
  expect(await downloaded(page, editor.run, "large.csv")).toBe(LARGE);
});

test("a new step reads the file input, and holds no example that would have to be taken out", async ({ app, baton, page }) => {
  baton.writeFile("two.yaml", "name: Two\ninputs:\n  invoice: {type: file, required: true}\n  the order: {type: file}\nactions: []\n");
  const editor = new Editor(page);
  await editor.open("two");
  await editor.add("at the start", "Read a file");
  await expect(editor.yaml).toContainText("file: =Workflow.Inputs.invoice");
  await editor.field("File").fill("");
  await expect(editor.form).toContainText("“File” is empty");
  await button(editor.form, "Insert data in File").click();
  await expect(editor.dialog.locator(".node-label")).toHaveText(["invoice", "the order", "attached files"]);
  await editor.pick("invoice");
  await editor.add("after read_file", "Write a file");
  await editor.field("File name").fill("copy.txt");
  await editor.insert("Content", "content");
  await expect(editor.yaml).toContainText("content: =Local.content");
  await expect(editor.yaml).not.toContainText("LastMessage");
  await editor.add("after write_file", "Search documents");
  await expect(editor.yaml).not.toContainText("policies");
  await page.keyboard.press("ControlOrMeta+z");
  await editor.save();
  await page.goto("/");
  await app.choose("Two");
  await expect(app.messageBox).toHaveAttribute("placeholder", "Attach files in this order: invoice, the order.");
});

test("with no file input, a new step can be given the chat's attachment", async ({ app, baton, page }) => {
  baton.writeFile("show.yaml", "name: Show\nactions: []\n");
  const editor = new Editor(page);
  await editor.open("show");
  await editor.add("at the start", "Read a file");
  await editor.insert("File", "attached files");
  await editor.add("after read_file", "Send a message");
  await editor.insert("Message", "content");
  await editor.save();
  await page.goto("/");
  await app.run("Show", "Nothing is attached", "failed");
  await expect(app.turn().root).toContainText(/there is no file to read/i);
  await app.composer.locator("[type=file]").setInputFiles({ name: "note.txt", mimeType: "text/plain", buffer: Buffer.from("hello") });
  await app.send("Now it is");
  await expect(app.turn(2).reply).toContainText("hello");
});
