import type { BrowserContext } from "@playwright/test";

import { Editor } from "../support/editor";
import { PASSWORD, becomeAdmin } from "../support/people";
import { button } from "../support/screens";
import { audit, expect, test } from "../support/test";

const NOTES = `name: Notes
actions:
  - kind: SetVariable
    id: first
    displayName: "Step 0"   # kept
    variable: Local.size
    value: 2
  - kind: SendActivity
    id: say
    activity: Size {Local.size}
`;
const OFFER = "A closed tab left unsaved changes";

let editor: Editor;
test.beforeEach(({ app: _, baton, page }) => {
  baton.writeFile("notes.yaml", NOTES);
  editor = new Editor(page);
});

async function anotherTab(context: BrowserContext, address: string): Promise<Editor> {
  const other = new Editor(await context.newPage());
  await other.page.goto(address);
  await expect(other.yaml).toBeAttached();
  return other;
}

test("a draft belongs to its tab, whatever another does with the file", async ({ context, page }) => {
  await editor.open("notes");
  await editor.field("Name").fill("Mine");
  const other = await anotherTab(context, "/edit/notes");
  await expect(other.field("Name")).toHaveValue("Notes");
  await other.field("Name").fill("Theirs");
  await other.save();
  await expect(other.page.getByText(OFFER)).toHaveCount(0);
  await button(other.page, "Close").click();
  await expect(other.page).toHaveURL("/");

  await page.reload();
  await expect(editor.field("Name")).toHaveValue("Mine");
  await expect(editor.status).toHaveText("Unsaved changes");
  await audit(page, "editor-changed-on-disk");
  await button(page, "Compare").click();
  await expect(editor.dialog.locator(".removed")).toHaveText(/name: Theirs/);
});

test("a new workflow is its tab's own, and is offered back once that is closed", async ({ context, page }) => {
  const first = await anotherTab(context, "/edit");
  await first.page.getByLabel("Workflow name").fill("Precious");
  await first.page.keyboard.press("Enter");
  await expect(first.field("Name")).toHaveValue("Precious");

  await page.goto("/edit");
  await page.getByLabel("Workflow name").fill("Passing");
  await page.keyboard.press("Enter");
  await button(page, "Close").click();
  await button(editor.dialog, "Discard changes").click();
  await first.page.reload();
  await expect(first.field("Name")).toHaveValue("Precious");

  await first.page.close();
  await page.goto("/edit");
  await expect(editor.dialog.getByText(OFFER)).toHaveText(/Precious/);
  await audit(page, "editor-offer-new");
  await button(editor.dialog, "Restore").click();
  await expect(editor.field("Name")).toHaveValue("Precious");
});

test("restoring a closed tab's draft loses neither it nor this tab's", async ({ context, page }) => {
  const closed = await anotherTab(context, "/edit/notes");
  await closed.field("Name").fill("Left behind");
  await expect(closed.status).toHaveText("Unsaved changes");
  await closed.page.close();

  await page.setViewportSize({ width: 390, height: 800 });
  await editor.open("notes");
  await expect(page.getByText(OFFER)).toHaveText(/Left behind/);
  await audit(page, "editor-offer-phone");
  await editor.field("Name").fill("Mine");
  await button(page, "Restore").click();
  await expect(editor.field("Name")).toHaveValue("Left behind");
  await expect(page.getByText(OFFER)).toHaveText(/Mine/);
  await button(page, "Discard").click();
  await button(editor.dialog, "Discard changes").click();
  await expect(page.getByText(OFFER)).toHaveCount(0);
});

test("a closed tab's draft is offered only to its author", async ({ context, page }) => {
  await becomeAdmin(page);
  await page.request.post("/api/users", { data: { email: "author@example.com", name: "Author", role: "author", password: PASSWORD } });
  const leaveDraftAs = async (email: string, name: string) => {
    await page.goto("/healthz");
    await page.request.post("/api/session", { data: { email, password: PASSWORD } });
    const closed = await anotherTab(context, "/edit/notes");
    await closed.field("Name").fill(name);
    await expect(closed.status).toHaveText("Unsaved changes");
    await closed.page.close();
  };
  await leaveDraftAs("admin@example.com", "The admin's");
  await leaveDraftAs("author@example.com", "The author's");
  await expect((await anotherTab(context, "/edit/notes")).page.getByText(OFFER)).toHaveText([/The author's/]);
  await page.request.post("/api/session", { data: { email: "admin@example.com", password: PASSWORD } });
  await expect((await anotherTab(context, "/edit/notes")).page.getByText(OFFER)).toHaveText([/The admin's/]);
});

test("a draft that version 0.1 stored still opens", async ({ page }) => {
  const draft = `stale-revision\n${NOTES.replace("Notes", "From before")}`;
  await page.evaluate((draft: string): void => localStorage.setItem("baton.draft:notes", draft), draft);
  await editor.open("notes");
  await page.reload();
  await expect(editor.field("Name")).toHaveValue("From before");
});

test("a draft outlasts its file, and saving makes the file again", async ({ baton, page }) => {
  await editor.open("notes");
  await editor.field("Name").fill("Mine");
  baton.removeFile("notes.yaml");
  await expect(page.getByText("no longer on disk")).toBeVisible();
  await page.reload();
  await expect(editor.field("Name")).toHaveValue("Mine");
  await expect(page.getByText("no longer on disk")).toBeVisible();
  await editor.save();
  expect(baton.readFile("notes.yaml")).toBe(NOTES.replace("Notes", "Mine"));
});

test("an editor with no edits follows the file on disk", async ({ baton }) => {
  await editor.open("notes");
  baton.writeFile("notes.yaml", NOTES.replace("Notes", "Checked out"));
  await expect(editor.field("Name")).toHaveValue("Checked out");
  await expect(editor.status).toHaveText("Saved");
  baton.removeFile("notes.yaml");
  await expect(editor.status).toHaveText("Not on disk");
  baton.writeFile("notes.yaml", NOTES);
  await expect(editor.field("Name")).toHaveValue("Notes");
  await expect(editor.status).toHaveText("Saved");
});

test("emptying and retyping a field keeps its comment, its place and its quotes", async ({ app, baton, page }) => {
  await editor.open("notes");
  await editor.card("first").click();
  await editor.field("Display name").clear();
  await expect(editor.yaml).not.toContainText("displayName");
  await editor.field("Display name").pressSequentially("Start");
  await editor.save();
  expect(baton.readFile("notes.yaml")).toBe(NOTES.replace("Step 0", "Start"));

  const agent = "kind: Prompt\ndescription: 'Old' # kept\nname: Aide\ninstructions: Help.\n";
  baton.writeFile("aide.yaml", agent);
  await page.goto("/");
  await app.openLibrary();
  await button(app.entry("Aide"), "Edit").click();
  await page.getByLabel("Description").clear();
  await expect(page.locator("textarea.code")).not.toHaveValue(/description/);
  await page.getByLabel("Description").pressSequentially("New");
  await button(page, "Save").click();
  await expect.poll(() => baton.readFile("aide.yaml")).toBe(agent.replace("Old", "New"));
  await page.goto("/edit/aide");
  await expect(editor.yaml).toContainText("name: Aide");
  await expect(page.getByRole("button", { name: /^Add a step/ })).toHaveCount(0);
});

test("F2 selects the old name, and the focus comes back after a rename", async ({ page }) => {
  const rename = async (name: string): Promise<void> => {
    await page.keyboard.press("F2");
    await expect(editor.dialog.getByLabel("New name")).toBeFocused();
    await page.keyboard.type(`${name}\n`);
  };
  await editor.open("notes");
  await editor.card("first").click();
  await editor.field("Stop here in test runs").check();
  await editor.field("Variable").click();
  await rename("scale");
  await expect(editor.yaml).toContainText("Size {Local.scale}");
  await expect(editor.field("Variable")).toBeFocused();
  await editor.card("first").click();
  await rename("opening");
  await expect(editor.card("opening")).toBeFocused();
  await expect(editor.field("Stop here in test runs")).toBeChecked();
});

test("a draft that the browser cannot store is not left without a warning", async ({ page }) => {
  await editor.open("notes");
  await page.evaluate((): void => {
    Storage.prototype.setItem = (): never => {
      throw new DOMException("full", "QuotaExceededError");
    };
  });
  await editor.field("Name").click();
  await editor.field("Name").fill("Mine");
  await expect(editor.status).toHaveText("Unsaved changes");
  const warning = page.waitForEvent("dialog");
  await page.close({ runBeforeUnload: true });
  await (await warning).dismiss();
  await expect(editor.field("Name")).toHaveValue("Mine");
});
