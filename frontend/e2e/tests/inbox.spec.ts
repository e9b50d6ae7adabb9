import { once } from "node:events";
import { type AddressInfo, createServer, type Socket } from "node:net";

import type { Browser, Locator, Page } from "@playwright/test";

import { Editor } from "../support/editor";
import { App, button, clickTwice, pressEnter } from "../support/screens";
import type { Baton } from "../support/server";
import { audit, expect, intercept, test } from "../support/test";

const PASSWORD = "correct horse battery";
const PHONE = { width: 390, height: 780 };
const INVOICE = `name: Invoice approval
actions:
  - {kind: SendActivity, activity: "An invoice for **$1,240.00** has come, for twelve office chairs."}
  - kind: Question
    id: approve
    question: Pay **invoice 1042** by Friday?
    variable: Local.verdict
    choices: [Approve, Reject]
    allowFreeText: false
    assignee: finance
  - {kind: SendActivity, activity: "The verdict is {Local.verdict}."}
`;
const COUNT = `name: Stock count
actions:
  - {kind: Question, question: How many chairs?, variable: Local.chairs, entity: Number, assignee: finance}
`;

const link = (scope: Page | Locator, name: string | RegExp): Locator => scope.getByRole("link", { name });
const entries = (page: Page): Locator => page.getByRole("list", { name: "Questions" }).getByRole("link");
const question = (page: Page): Locator => page.locator(".question:visible");

/** Signs the page in as the first admin, and adds two members. Gives the approver's path. */
async function makeTeam(page: Page): Promise<string> {
  const add = async (name: string, role: string, groups: string[]): Promise<string> => {
    const data = { email: `${name.toLowerCase()}@example.com`, name, role, groups, password: PASSWORD };
    return `/api/users/${(await (await page.request.post("/api/users", { data })).json()).id}`;
  };
  await page.goto("/healthz");
  await add("Admin", "admin", []);
  await page.request.post("/api/session", { data: { email: "admin@example.com", password: PASSWORD } });
  await add("Requester", "member", []);
  return add("Approver", "member", ["Finance"]);
}

/** Another browser, which is led through signing in on its way to the address. */
async function arrive(browser: Browser, baton: Baton, name: string, address: string): Promise<App> {
  const context = await browser.newContext({ baseURL: baton.address, reducedMotion: "reduce" });
  const page = await context.newPage();
  await page.goto(address);
  await page.getByLabel("Email").fill(`${name}@example.com`);
  await page.getByLabel("Password").fill(PASSWORD);
  await page.keyboard.press("Enter");
  await expect(page.locator(".shell")).toBeVisible();
  return new App(page);
}

async function startJob(page: Page, workflow: string): Promise<string> {
  return (await (await page.request.post("/api/runs", { data: { workflow } })).json()).id;
}

test("a question from a chat is answered by its assignee, on a phone", async ({ app, baton, browser, page }) => {
  test.slow();
  baton.writeFile("invoice.yaml", INVOICE);
  await makeTeam(app.page);
  const requester = await arrive(browser, baton, "requester", "/");
  await button(requester.sidebar, "Workflows").click();
  await button(requester.page.getByRole("listitem").filter({ hasText: "Invoice approval" }), "Run in chat").click();
  await expect(button(requester.composer, "Invoice approval")).toBeVisible();
  await requester.send("Please pay this");
  const asked = requester.turn().question;
  await expect(asked).toContainText("Waiting for finance");
  await expect(button(requester.page, "Approve")).toHaveCount(0);
  await expect(requester.sidebar).not.toContainText("waiting");
  await audit(requester.page, "assigned-in-chat");
  await requester.messageBox.fill("Approve");
  await expect(button(requester.composer, "Send")).toHaveCount(0);
  await requester.messageBox.press("Enter");
  await expect(requester.messageBox).toHaveValue("Approve");

  const list = new App(await requester.page.context().newPage());
  await list.page.goto("/runs");
  await expect(list.runRows).toContainText("For finance: Pay");
  await expect(button(list.runRows, "Answer")).toHaveCount(0);
  await list.page.close();

  const address = `/inbox/${await requester.turn().root.getAttribute("data-run")}/1`;
  await page.goto(address);
  await expect(page.getByText("This question is not here")).toBeVisible();

  const phone = (await arrive(browser, baton, "approver", address)).page;
  await phone.setViewportSize(PHONE);
  await expect(phone).toHaveURL(address);
  await expect(phone.getByRole("main")).toContainText("twelve office chairs");
  await expect(phone.getByRole("main")).not.toContainText(/Please pay this|Open the run/);
  await audit(phone, "question-phone");
  const secondTab = await phone.context().newPage();
  await secondTab.goto(address);
  await expect(button(secondTab, "Approve")).toBeVisible();
  await audit(secondTab, "question-wide");

  await intercept(phone, "**/answer", (route) => route.fulfill({ status: 503, json: { error: "Try again." } }), { times: 1 });
  await button(phone, "Approve").click();
  await expect(phone.getByText("Try again.")).toBeVisible();
  await phone.reload();
  await clickTwice(button(phone, "Approve"));
  for (const tab of [phone, secondTab]) await expect(question(tab)).toContainText(/Answered by Approver.*Approve$/s);
  await requester.turn().expectStatus("completed");
  await expect(requester.turn().reply).toContainText("The verdict is Approve.");
  await phone.reload();
  await expect(question(phone)).toContainText("Answered by Approver");
  await expect(phone.getByRole("main")).not.toContainText("The verdict");
  await audit(phone, "question-answered-phone");
});

test("the inbox is live, follows groups, and works by keyboard", async ({ app, baton, browser, page }) => {
  test.slow();
  baton.writeFile("invoice.yaml", INVOICE);
  baton.writeFile("count.yaml", COUNT);
  const account = await makeTeam(app.page);
  const approver = await arrive(browser, baton, "approver", "/inbox");
  const theirs = approver.page;
  await expect(theirs.getByText("Nothing waits for you")).toBeVisible();
  await audit(theirs, "inbox-empty");

  const invoice = await startJob(page, "invoice");
  await expect(entries(theirs)).toHaveCount(1);
  await startJob(page, "count");
  await expect(entries(theirs)).toHaveText([/How many chairs/, /Pay invoice 1042 by Friday\?Invoice approval · for finance/]);
  await expect(link(approver.sidebar, "Inbox 2 waiting")).toBeVisible();
  await audit(theirs, "inbox");
  await theirs.setViewportSize(PHONE);
  await audit(theirs, "inbox-phone");

  await page.request.patch(account, { data: { groups: [] } });
  await expect(theirs.getByText("Nothing waits for you")).toBeVisible();
  await page.request.patch(account, { data: { groups: ["finance"] } });

  await entries(theirs).filter({ hasText: "chairs" }).press("Enter");
  await theirs.getByLabel("Your answer", { exact: true }).fill("a few");
  await audit(theirs, "question-text-phone");
  await theirs.keyboard.press("Enter");
  await expect(link(theirs, "Next question")).toBeVisible();
  await theirs.keyboard.press("Tab");
  await expect(link(theirs, "Next question")).toBeFocused();
  await theirs.keyboard.press("Enter");
  await expect(theirs.getByText("Invalid response")).toBeVisible();
  await theirs.getByLabel("Your answer", { exact: true }).fill("12");
  await theirs.keyboard.press("Enter");
  await link(theirs, "Back to the inbox").press("Enter");
  await expect(entries(theirs)).toHaveCount(1);

  // An admin may answer in their place, and is told whose question it is.
  await page.goto(`/runs/${invoice}`);
  await expect(app.runPage.question).toContainText("Assigned to finance");
  await expect(button(page, "Approve")).toBeVisible();
  await audit(page, "assigned-for-admin");
  await entries(theirs).click();
  await expect(button(theirs, "Approve")).toBeVisible();
  await button(page, "Cancel").click();
  await expect(question(theirs)).toContainText("Withdrawn");
  await audit(theirs, "question-withdrawn-phone");
});

test("one person on a laptop has every question, a page at a time", async ({ app, baton, page }) => {
  baton.writeFile("invoice.yaml", INVOICE);
  for (let count = 0; count < 26; count++) await baton.startJob("invoice");
  await link(app.sidebar, "Inbox 26 waiting").click();
  await expect(entries(page)).toHaveCount(25);
  await button(page, "Older").click();
  await expect(entries(page)).toHaveCount(1);
  await entries(page).click();
  await button(page, "Reject").click();
  await expect(link(app.sidebar, "Inbox 25 waiting")).toBeVisible();
  await link(page, "Open the run").click();
  await expect(page.getByText("The verdict is Reject.")).toBeVisible();
});

test("an approval is assigned in the editor, and its tester answers it", async ({ app, baton, page }) => {
  baton.writeFile("pay.yaml", "actions:\n  - {kind: SendActivity, id: hello, activity: Hello.}\n");
  const editor = new Editor(app.page);
  await editor.open("pay");
  await editor.add("after hello", "Ask for approval");
  await editor.field("Question").fill("Pay it?");
  await editor.field("Who answers").fill("finance, approver@");
  await expect(editor.form).toContainText("not one plain address");
  await editor.field("Who answers").fill("");
  await expect(editor.yaml).not.toContainText("assignee");
  await editor.field("Who answers").fill("finance, approver@example.com");
  await editor.save();
  expect(baton.readFile("pay.yaml")).toContain("assignee: finance, approver@example.com");
  await audit(page, "assignee-field");

  await button(page, "Test run").click();
  await button(editor.dialog, "Run").click();
  await expect(editor.run).toContainText("Assigned to finance or approver@example.com");
  expect((await (await page.request.get("/api/inbox")).json()).questions).toEqual([]);
  await button(editor.run, "Approve").click();
  await expect(editor.run).toContainText("The request was approved.");
});

test("an admin sees whether mail is set up, and what is stuck", async ({ app, baton, page }) => {
  const open = async (): Promise<Locator> => {
    await page.goto("/");
    await button(app.sidebar, "Settings").click();
    await page.getByRole("tab", { name: "Mail" }).click();
    return page.getByRole("tabpanel");
  };
  await expect(await open()).toContainText("Mail is not set up");
  await audit(page, "mail-off");

  const closed = createServer((socket: Socket): void => void socket.on("error", (): void => {}).end("421 Closed for repairs\r\n"));
  await once(closed.listen(0, "127.0.0.1").unref(), "listening");
  baton.writeFile("invoice.yaml", INVOICE);
  await baton.restartWith({
    BATON_SMTP_URL: `smtp://baton:hush-hush@127.0.0.1:${(closed.address() as AddressInfo).port}`,
    BATON_MAIL_FROM: "Baton <baton@example.com>",
    BATON_MAIL_ALLOWED_DOMAINS: "example.com",
  });
  await makeTeam(page);
  const panel = await open();
  await expect(panel).toContainText("The outbox is empty.");
  await startJob(page, "invoice");
  await expect(async (): Promise<void> => {
    await pressEnter(button(panel, "Refresh"));
    await expect(panel).toContainText("Closed for repairs", { timeout: 1000 });
  }).toPass();
  await expect(panel).not.toContainText("hush");
  await audit(page, "mail-stuck");
  await page.setViewportSize({ ...PHONE, width: 340 });
  await expect(page.getByRole("tab", { name: "Audit" })).toBeInViewport({ ratio: 1 });
  await audit(page, "mail-stuck-phone");
  closed.close();
});

test("the editor notes a group that nobody is in, and offers the one that is meant", async ({ app: _, baton, page }) => {
  baton.writeFile("invoice.yaml", INVOICE.replace("finance", "finanse"));
  await makeTeam(page);
  const editor = new Editor(page);
  await editor.open("invoice");
  await editor.card("approve").click();
  const note = editor.form.getByText(/Nobody is in the group/);
  await note.scrollIntoViewIfNeeded();
  await audit(page, "editor-unknown-group");
  await button(editor.form, "Fix").click();
  await expect(note).toHaveCount(0);
  await expect(editor.yaml).toContainText("assignee: finance");
});
