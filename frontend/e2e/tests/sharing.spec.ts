import { Editor } from "../support/editor";
import { button, clickTwice } from "../support/screens";
import { audit, expect, loseAnswer, test } from "../support/test";

test.use({ freshInstall: true });

test("a workflow is exported, and imported beside an agent that has changed since", async ({ app, baton, page }) => {
  await app.openLibrary();
  const download = page.waitForEvent("download");
  await button(app.entry("Support triage"), "Export").click();
  expect((await download).suggestedFilename()).toBe("support-triage.zip");
  let mine = baton.readFile("agents/ticket-sorter.yaml").replace("billing:", "Be careful. billing:");
  baton.writeFile("agents/ticket-sorter.yaml", mine);

  const choose = async (file: string) => {
    const chooser = page.waitForEvent("filechooser");
    await button(app.library, "Create").click();
    await button(app.library, "Import an archive").click();
    await (await chooser).setFiles(file);
  };
  await choose(baton.pathOf("greeting.yaml"));
  await expect(app.library.getByRole("alert")).toContainText("not a zip archive");
  await choose(await (await download).path());
  const dialog = page.getByRole("dialog", { name: "Import “Support triage”" });
  await expect(dialog.getByRole("listitem").filter({ hasText: "Ticket sorter" })).toContainText("Differs from yours");
  await audit(page, "import");
  await page.setViewportSize({ width: 390, height: 800 });
  await audit(page, "import-phone");
  mine += "# Changed since the preview.\n";
  baton.writeFile("agents/ticket-sorter.yaml", mine);
  await button(dialog, "Replace mine").click();
  await expect(page.getByText("your files have changed meanwhile")).toBeVisible();
  await loseAnswer(page, "**/api/archives?action=keep_both*");
  await button(dialog, "Keep both").click();
  await expect(dialog).toContainText("cannot be reached");
  await clickTwice(button(dialog, "Keep both"));
  await expect(app.entry("Ticket sorter (Support triage 2)")).toContainText("Used by Support triage 2");
  await expect(app.entry("Support triage 3")).toHaveCount(0);
  expect(baton.readFile("agents/ticket-sorter.yaml")).toBe(mine);
  await audit(page, "used-by-phone");

  baton.writeFile("agents/ticket-sorter.yaml", `${mine}# api_key=abcd12345678\n`);
  await button(app.entry("Support triage"), "Export").click();
  await expect(app.library.getByRole("alert")).toContainText("seems to hold a secret");
});

test("a copied example has its own agent, whose choices show, and follows its new name", async ({ app, baton, page }) => {
  const editor = new Editor(page);
  await page.goto("/edit");
  await editor.dialog.getByLabel("Name").fill("Returns");
  await audit(page, "gallery");
  await editor.dialog.getByRole("button", { name: /^Refund approval/ }).click();
  await expect(page).toHaveURL(/\/edit\/returns$/);
  await button(page, "Run the tests").click();
  await expect(editor.dialog).toContainText("2 of 2 passed");

  await page.goto("/");
  await app.openLibrary();
  await button(app.entry("Refund reader (Returns)"), "Edit").click();
  const form = page.getByRole("dialog").last();
  const choices = form.getByLabel("Choices").last();
  await expect(choices).toHaveValue("damaged, late, unwanted, other");
  await choices.fill("damaged, lost");
  await form.getByLabel("Name", { exact: true }).fill("Return reader");
  await audit(page, "one-of");
  await button(form, "Save").click();
  await expect(page.getByText("The new name is now used in Returns.")).toBeVisible();
  expect(baton.readFile("returns.yaml")).toContain("name: Return reader");
  expect(baton.readFile("returns/agents/refund-reader.yaml")).toContain("enum: [damaged, lost]");
  expect(baton.readFile("agents/refund-reader.yaml")).toContain("unwanted");

  await button(app.entry("Return reader"), "Duplicate").click();
  await expect(page.getByRole("dialog").last().getByLabel("Name", { exact: true })).toHaveValue("Return reader 2");
});
