import { execSync } from "node:child_process";

import { Editor } from "../support/editor";
import { box, button, clickTwice, pressEnter } from "../support/screens";
import { audit, expect, intercept, test } from "../support/test";

const STEPS = "actions:\n  - kind: SendActivity\n    id: say\n    activity: Got {Workflow.Inputs.region}\n";
const INPUTS = "name: Report\ninputs:\n  region: {required: true}\n";

test("a schedule is set in plain words, and shows its next five times", async ({ app, baton }) => {
  const { page } = app;
  baton.writeFile("report.yaml", INPUTS + STEPS);
  const editor = new Editor(page);
  await editor.open("report");
  await pressEnter(button(page, "Triggers"));
  await expect(editor.form.getByRole("heading", { name: "Triggers" })).toBeFocused();
  await clickTwice(button(editor.form, "Add schedule"));
  await expect(editor.field("Repeat")).toBeFocused();
  await expect(editor.form).toContainText("needs a value for the input region");
  await editor.field("Value").fill("north");
  await editor.field("Time zone").selectOption("Europe/Oslo");
  const times = editor.form.getByRole("list", { name: "Next five times" }).getByRole("listitem");
  await expect(times).toHaveText(Array(5).fill(/^Mon .* 07:00 CES?T$/));

  await button(editor.form, "Thursday").press("Space");
  await editor.field("At").fill("16:30");
  await expect(editor.yaml).toContainText("cron: 30 16 * * MON,THU");
  await expect(page.locator(".trigger")).toHaveText("Every Monday and Thursday at 16:30 (Oslo)");
  await audit(page, "schedule");
  await editor.field("Repeat").selectOption("Every month");
  await editor.field("On day").selectOption("The last");
  await expect(editor.yaml).toContainText("cron: 30 16 L * *");
  await button(page, "Undo").click();
  await expect(editor.field("Repeat")).toBeVisible();

  await editor.field("Repeat").selectOption("By a cron line");
  await editor.field("Cron line").fill("0 7 * *");
  await expect(editor.form).toContainText("needs five fields");
  await editor.field("Cron line").fill("0 7 30 2 *");
  await expect(editor.form).toContainText("never comes");
  await editor.field("Cron line").fill("* * * * * *");
  await editor.save();
  const starts = editor.form.getByRole("region", { name: "Recent starts" });
  await expect(starts.getByRole("link", { name: "Open run" }).first()).toBeVisible();
  await page.goto((await starts.getByRole("link").last().getAttribute("href"))!);
  await expect(page.getByRole("main")).toContainText("started by Schedule");
  await expect(page.getByRole("main")).toContainText("Got north");
});

test("on a phone the triggers come into view, and an offered input is ready for its value", async ({ app: _, baton, page }) => {
  baton.writeFile("report.yaml", `inputs: {town: {default: Oslo}}\nschedules: [{cron: 0 7 * * *}]\nactions: [{kind: SendActivity, activity: Hi}]`);
  await page.setViewportSize({ width: 390, height: 800 });
  const editor = new Editor(page);
  await editor.open("report");
  await pressEnter(button(page, "Triggers"));
  await expect(editor.field("Repeat")).toBeInViewport();
  await audit(page, "triggers-phone");
  await pressEnter(button(editor.form, "town"));
  await expect(editor.field("Value")).toBeFocused();
});

test("a start whose run has failed says so", async ({ app: _, baton, page }) => {
  baton.writeFile("report.yaml", `schedules: [{cron: "* * * * * *"}]\nactions: [{kind: SendActivity, activity: '=1 / Len("")'}]`);
  await page.goto("/edit/report?pane=triggers");
  await expect(page.getByRole("region", { name: "Recent starts" }).getByRole("listitem").last()).toHaveText(/^Failed/);
});

test("a webhook gives its secret once, with a command that works, and says why it refused", async ({ app, baton }) => {
  const { page } = app;
  baton.writeFile("report.yaml", INPUTS + STEPS);
  const editor = new Editor(page);
  await editor.open("report");
  await button(editor.form, "Start on a schedule or by webhook").click();
  await editor.field("Let another system start it").check();
  await expect(editor.form).toContainText("Save to get its address");
  await editor.field("A delivery is a repeat if").selectOption("It has the same region");
  await expect(editor.yaml).toContainText("key: =Workflow.Inputs.region");
  await editor.save();
  await expect(editor.form).toContainText(`${baton.address}/hooks/report`);

  await intercept(page, "**/api/hook-secrets", (route) => route.fulfill({ status: 503, json: { error: "Not now." } }), { times: 1 });
  await pressEnter(button(editor.form, "Make a secret"));
  await expect(editor.form.getByRole("alert")).toHaveText("Not now.");
  await clickTwice(button(editor.form, "Make a secret"));
  const command = (await editor.dialog.locator("code").last().textContent())!;
  await audit(page, "webhook-secret");
  await button(editor.dialog, "Done").click();
  const send = (line: string) => JSON.parse(execSync(`${line} --silent --noproxy '*'`).toString());
  expect(send(command).id).toBe(send(command).id);
  expect(send(command.replace("whsec_", "wrong_")).error).toContain("Bearer token");

  const starts = editor.form.getByRole("region", { name: "Recent starts" }).getByRole("listitem");
  await expect(starts).toHaveText([/^Refused.*not this webhook's secret/, /^Repeat/, /^Started/]);
  await editor.form.getByText("Try it").click();
  await audit(page, "webhook");
  await page.reload();
  await page.locator("button.trigger").click();
  await expect(editor.form).toContainText("Secret made");
  await expect(page.locator("body")).not.toContainText("whsec_");
  await button(editor.form, "Replace the secret").click();
  await button(editor.dialog, "Replace").click();
  await expect(editor.dialog).toContainText("whsec_");
  expect(send(command).error).toContain("Bearer token");
  await button(editor.dialog, "Done").click();

  await editor.field("A delivery is a repeat if").selectOption("Its sender says so");
  await expect(editor.yaml).toContainText("webhook: {}");
  await page.setViewportSize({ width: 390, height: 800 });
  await starts.first().scrollIntoViewIfNeeded();
  await audit(page, "webhook-narrow");
});

test("a copy's triggers are off until somebody switches them on", async ({ app, baton }) => {
  const { page } = app;
  baton.writeFile("report.yaml", `name: Report\nschedules:\n  - cron: 0 7 1 1 *\nwebhook: {}\n${STEPS}`);
  const editor = new Editor(page);
  await page.goto("/edit?copy=report");
  await expect(page.locator(".trigger.off")).toHaveCount(2);
  await editor.save();

  await page.goto("/");
  await button(page.getByRole("navigation"), "Agents & Workflows").click();
  await page.getByPlaceholder("Search").last().fill("Report");
  const copy = page.getByRole("listitem").filter({ hasText: "Report copy" });
  await expect(copy.getByRole("link", { name: /Off$/ })).toHaveCount(2);
  await audit(page, "library-triggers");
  await copy.getByRole("link", { name: "Webhook" }).click();
  await editor.field("Switched off").first().uncheck();
  await expect(page.locator(".trigger.off")).toHaveText("WebhookOff");
  await audit(page, "triggers-off");
});

test("an author asks to be mailed of failures", async ({ app, baton }) => {
  const { page } = app;
  await page.goto("/healthz");
  // Nothing fails here, so nothing is sent.
  await baton.restartWith({ BATON_SMTP_URL: `smtp://${new URL(baton.address).host}`, BATON_MAIL_FROM: "baton@example.com" });
  baton.writeFile("report.yaml", `${INPUTS}webhook: {}\n${STEPS}`);
  const account = { email: "admin@example.com", password: "correct horse battery" };
  await page.request.post("/api/users", { data: { ...account, name: "Admin", role: "admin" } });
  await page.request.post("/api/session", { data: account });
  await page.goto("/edit/report?pane=triggers");
  const wish = new Editor(page).field("Mail me when a triggered run fails");

  await intercept(page, "**/api/failure-mail", (route) => route.fulfill({ status: 503, json: { error: "Not now." } }), { times: 1 });
  await wish.press("Space");
  await expect(page.getByRole("alert")).toHaveText("Not now.");
  await expect(wish).not.toBeChecked();
  await Promise.all([page.waitForResponse("**/api/failure-mail"), wish.press("Space")]);
  await page.reload();
  await expect(wish).toBeChecked();
  await wish.scrollIntoViewIfNeeded();
  await audit(page, "failure-mail");
});

test("the warning that a release is live stays in view, and covers no control that has the focus", async ({ app: _, baton, page }) => {
  const text = "name: Twice\nschedules: [{cron: 0 9 * * 1}, {cron: 0 9 * * 2}]\nwebhook: {}\nactions: [{kind: SendActivity, activity: Hi}]\n";
  baton.writeFile("twice.yaml", text);
  expect((await page.request.post("/api/releases", { data: { workflow: "twice", note: "First" } })).ok()).toBe(true);
  baton.writeFile("twice.yaml", text.replace("Hi", "Hello"));
  await page.goto("/edit/twice?pane=triggers");
  const [form, warning] = [page.locator(".triggers"), page.locator(".triggers > .notice")];
  await expect(warning).toBeVisible();
  await form.getByRole("button").last().focus();
  await expect.poll(async () => (await box(warning)).y).toBe((await box(form)).y);
  const { y, height } = await box(warning);
  await audit(page, "triggers-unpublished");
  while (await form.getByLabel("Repeat").first().evaluate((first) => first !== document.activeElement)) {
    await page.keyboard.press("Shift+Tab");
    await expect.poll(() => page.evaluate(() => document.activeElement?.getBoundingClientRect().y)).toBeGreaterThanOrEqual(y + height);
  }
});
