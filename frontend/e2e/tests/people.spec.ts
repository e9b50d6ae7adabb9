import type { Browser, Page } from "@playwright/test";

import { Editor } from "../support/editor";
import { PASSWORD, becomeAdmin } from "../support/people";
import { App, button, clickTwice } from "../support/screens";
import type { Baton } from "../support/server";
import { audit, expect, intercept, loseAnswer, test } from "../support/test";

const PHONE = { width: 390, height: 780 };
const LEAVE = `name: Leave request
description: Asks how many days you need.
actions:
  - {kind: SetVariable, id: note, variable: Local.limit, value: hidden-rule}
  - {kind: Question, id: days, displayName: How long, question: How many days?, variable: Local.days, allowFreeText: true}
  - {kind: SendActivity, id: tell, activity: "{System.User.Name} asks for {days} days."}
  - {kind: SetVariable, id: out, variable: Workflow.Outputs.days, value: =Local.days}
`;
const PAYROLL = "name: Payroll\naudience: [finance]\nactions: [{kind: SendActivity, activity: Paid}]";

const dialog = (page: Page, name: string) => page.getByRole("dialog", { name, exact: true });
const row = (page: Page, text: string) => page.getByRole("listitem").filter({ hasText: text });

async function signIn(page: Page, email: string, password = PASSWORD) {
  await page.getByLabel("Email").fill(email);
  await page.getByLabel("Password").fill(password);
  await page.keyboard.press("Enter");
}

async function openSettings(app: App, tab: string) {
  await button(app.sidebar, "Settings").click();
  await app.page.getByRole("tab", { name: tab }).click();
}

async function chooseInMenu(page: Page, item: string) {
  await page.locator(".nav-item.user").click();
  await button(page, item).click();
}

async function anotherBrowser(browser: Browser, baton: Baton) {
  const context = await browser.newContext({ baseURL: baton.address, reducedMotion: "reduce" });
  return new App(await context.newPage());
}

for (const database of ["SQLite", "PostgreSQL"]) {
  test(`two people in two browsers, on ${database}`, async ({ app, baton, browser, page }) => {
    test.slow();
    const look = (where: Page, name: string) => (database === "SQLite" ? audit(where, name) : null);
    baton.writeFile("leave.yaml", LEAVE);
    baton.writeFile("payroll.yaml", PAYROLL);
    if (database === "PostgreSQL") {
      await baton.restartWith({ DATABASE_URL: process.env.BATON_TEST_DATABASE });
      await page.reload();
    }

    // One person on a laptop sees no sign-in, and keeps their chat when they make an account.
    await app.send("Before there were accounts");
    await app.turn().expectStatus("completed");
    await expect(page.locator(".nav-item.user")).toHaveCount(0);
    await openSettings(app, "People");
    await look(page, "people-alone");
    await button(page, "Make my account").click();
    await page.getByLabel("Name", { exact: true }).fill("First Admin");
    await page.getByLabel("Email").fill("admin@example.com");
    await page.getByLabel("Password", { exact: true }).fill(PASSWORD);
    await page.getByLabel("Once more").fill("mistyped");
    await page.keyboard.press("Enter");
    await expect(page.getByRole("alert")).toHaveText("The two passwords differ.");
    await look(page, "people-first-admin");
    await page.getByLabel("Once more").fill(PASSWORD);
    await clickTwice(button(page, "Make the account"));
    await expect(row(page, "admin@example.com")).toContainText("(you)");

    await button(page, "Invite someone").click();
    await page.getByLabel("Email").fill("member@example.com");
    await page.getByLabel("Name", { exact: true }).fill("Support Member");
    await page.getByLabel("Groups").fill("support");
    await look(page, "people-invite");
    await clickTwice(button(page, "Make an invitation"));
    const link = await dialog(page, "Invitation").locator("code").innerText();
    await look(page, "people-invitation");
    await button(page, "Done").click();
    await expect(row(page, "member@example.com")).toContainText("Invited");
    await look(page, "people-list");
    await page.keyboard.press("Escape");
    await expect(app.sidebar.getByRole("link", { name: "Before there were accounts" })).toBeVisible();

    const member = await anotherBrowser(browser, baton);
    const theirs = member.page;
    await theirs.goto(link);
    await look(theirs, "sign-in-invitation");
    await theirs.getByLabel("Choose a password").fill(PASSWORD);
    await theirs.keyboard.press("Enter");
    await expect(theirs.locator(".card", { hasText: "Leave request" })).toBeVisible();
    await expect(member.sidebar).not.toContainText(/Settings|Agents|Before there/);
    await expect(theirs.getByRole("link", { name: "Create a workflow" })).toBeHidden();
    await look(theirs, "member-home");
    await button(member.sidebar, "Workflows").click();
    await expect(row(theirs, "Leave request").getByRole("button")).toHaveText(["Run as job", "Run in chat"]);
    await expect(dialog(theirs, "Workflows")).not.toContainText(/Payroll|Create|Broken/);
    await look(theirs, "member-workflows");
    await button(row(theirs, "Leave request"), "Run in chat").click();

    // Nothing that a member's pages ask for is refused.
    const refused: string[] = [];
    theirs.on("response", (response) => response.status() === 403 && refused.push(response.url()));
    await expect(button(member.composer, "Leave request")).toBeVisible();
    await member.send("A private matter");
    await member.turn().expectStatus("waiting");
    await expect(member.canvas().root.getByRole("tab")).toHaveText(["Timeline"]);
    await expect(theirs.locator("body")).not.toContainText("hidden-rule");
    await look(theirs, "member-chat");
    await member.send("3");
    await expect(member.turn().reply).toContainText("Support Member asks for 3 days.");
    await expect(member.turn().root.getByRole("group", { name: "Outputs" })).toContainText("3");
    const run = await member.turn().root.getAttribute("data-run");

    await page.goto(theirs.url());
    await expect(page.getByText("This chat is gone")).toBeVisible();
    await app.sidebar.getByRole("link", { name: "Runs" }).click();
    await expect(page.getByText("No runs yet")).toBeVisible();

    await button(member.turn().root, "Share with the authors").click();
    await look(theirs, "member-share");
    await clickTwice(button(theirs, "Share"));
    await expect(app.runRows).toContainText("Shared run by Support Member · A private matter");
    await look(page, "runs-shared");
    await app.runRows.getByRole("link").click();
    await app.runPage.openTab("Variables");
    await expect(app.runPage.variable("limit")).toContainText("hidden-rule");
    await expect(button(page, "Delete run")).toHaveCount(0);
    await look(page, "run-shared");

    await theirs.goto(`/runs/${run}`);
    await expect(member.runPage.root.getByRole("tab")).toHaveText(["Reply", "Timeline"]);
    await expect(theirs.getByRole("link", { name: "Download log" })).toBeHidden();
    await look(theirs, "member-run");
    await button(theirs, "Share with the authors").click();
    await button(theirs, "Stop sharing").click();
    await expect(member.runPage.root.getByText("Shared", { exact: true })).toBeHidden();
    await page.reload();
    await expect(page.getByText("This run is gone")).toBeVisible();
    expect(refused).toEqual([]);
    await theirs.goto("/edit");
    await expect(member.messageBox).toBeVisible();

    // A new role, and then the end of access, reach the open page by themselves.
    await openSettings(app, "People");
    await button(row(page, "member@example.com"), "Edit").click();
    await page.getByLabel("Role").selectOption("Author");
    await button(page, "Save").click();
    await expect(button(member.sidebar, "Agents & Workflows")).toBeVisible();
    await button(row(page, "member@example.com"), "Disable").click();
    await button(dialog(page, "Disable this account?"), "Disable").click();
    await expect(theirs.getByRole("heading", { name: "Sign in to Baton" })).toBeVisible();
    await signIn(theirs, "member@example.com");
    await expect(theirs.getByRole("alert")).toHaveText("This account is disabled.");
    await look(theirs, "sign-in");

    await page.getByRole("tab", { name: "Audit" }).click();
    await expect(page.locator(".audit li").first()).toContainText("Changed member@example.com · disabled");
    await expect(page.locator(".audit")).not.toContainText("private matter");
    await look(page, "audit");
    await theirs.context().close();
  });
}

test("an author keeps a workflow to some groups, and the version names them", async ({ app, baton, page }) => {
  baton.writeFile("leave.yaml", LEAVE);
  await becomeAdmin(page);
  await expect(app.messageBox).toBeVisible();
  const editor = new Editor(page);
  await editor.open("leave");
  await editor.form.getByText("More options").click();
  await editor.field("Who may use it").fill("finance, support");
  await editor.save();
  await audit(page, "editor-audience");
  const member = { email: "member@example.com", password: PASSWORD };
  await page.request.post("/api/users", { data: { ...member, role: "member", groups: ["Support"] } });
  await button(page, "Versions").click();
  await expect(editor.dialog).toContainText("Saved by First Admin");
  expect(baton.readFile("leave.yaml")).toContain("audience: finance, support");
  await page.request.post("/api/session", { data: member });
  await page.goto("/");
  await expect(page.locator(".card", { hasText: "Leave request" })).toBeVisible();
});

test("a key is shown once, works, and can be withdrawn", async ({ app, baton, page }) => {
  await becomeAdmin(page);
  await page.locator(".nav-item.user").focus();
  await page.keyboard.press("Enter");
  await audit(page, "user-menu");
  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  await expect(page.getByText("No keys")).toBeVisible();
  await page.keyboard.press("Enter");
  await page.getByLabel("Name", { exact: true }).fill("Intranet");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("alert")).toContainText("at least one workflow");
  await page.getByRole("checkbox", { name: "Tour" }).check();
  await audit(page, "keys-form");
  await clickTwice(button(page, "Make the key"));
  const key = await dialog(page, "Your new key").locator("code").innerText();
  await page.mouse.click(5, 5);
  await button(page, "Done").click();
  await expect(row(page, "Intranet")).toContainText(/Starts only Tour · Expires/);
  await audit(page, "keys");
  const start = async () => {
    const headers = { authorization: `Bearer ${key}`, "content-type": "application/json" };
    const body = JSON.stringify({ workflow: "tour" });
    return (await fetch(`${baton.address}/api/runs`, { method: "POST", headers, body })).status;
  };
  expect(await start()).toBe(201);
  await button(row(page, "Intranet"), "Delete").click();
  await button(dialog(page, "Delete this key?"), "Delete").click();
  await expect(page.getByText("No keys")).toBeVisible();
  expect(await start()).toBe(401);
  await page.keyboard.press("Escape");
  await expect(page.locator(".nav-item.user")).toBeFocused();
  await app.sidebar.getByRole("link", { name: "Runs" }).click();
  await expect(app.runRows).toContainText("Job by First Admin (key Intranet)");
});

test("signing out reaches every tab, and leaves nothing to the next person", async ({ app, context, page }) => {
  await becomeAdmin(page);
  const other = { email: "other@example.com", password: PASSWORD, role: "member" };
  await page.request.post("/api/users", { data: other });
  await chooseInMenu(page, "Change password");
  await page.getByLabel("Current password").fill("wrong");
  await page.getByLabel("New password").fill("a new one, longer");
  await page.getByLabel("Once more").fill("a new one, longer");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("alert")).toHaveText("The current password is wrong.");
  await page.getByLabel("Current password").fill(PASSWORD);
  await page.keyboard.press("Enter");
  await expect(page.getByText("Your password is changed")).toBeVisible();

  await app.messageBox.fill("Half a private thought");
  const second = await context.newPage();
  await second.goto("/runs?status=waiting");
  await chooseInMenu(second, "Sign out");
  await expect(page).toHaveURL(/sign-in/);
  await expect(second.getByRole("heading", { name: "Sign in to Baton" })).toBeVisible();
  await second.goto("/runs?status=waiting");
  await signIn(second, "admin@example.com", "a new one, longer");
  await expect(second).toHaveURL(/\/runs\?status=waiting$/);
  await signIn(page, other.email);
  await expect(page.locator(".nav-item.user")).toContainText(other.email);
  await expect(app.messageBox).toHaveValue("");
});

test("on a phone, a lost answer and a refusal leave People usable", async ({ app, baton, page }) => {
  await page.setViewportSize(PHONE);
  await becomeAdmin(page);
  await button(page, "Menu").click();
  await page.locator(".nav-item.user").click();
  await audit(page, "user-menu-phone");
  await page.keyboard.press("Escape");
  await button(page, "Menu").click();
  await openSettings(app, "People");
  await button(row(page, "admin@example.com"), "Edit").click();
  await page.getByLabel("Role").selectOption("Member");
  await button(page, "Save").click();
  await expect(page.getByRole("alert")).toHaveText("This is the last admin; make another first.");
  await button(page, "Cancel").click();

  await button(page, "Invite someone").click();
  await page.getByLabel("Email").fill("somebody.with.a.long.name@accounting.example.com");
  await loseAnswer(page, "**/api/users");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("alert")).toContainText("cannot be reached");
  await button(page, "Cancel").click();
  await audit(page, "people-phone");
  await button(row(page, "accounting"), "New link").click();
  await expect(dialog(page, "Invitation")).toContainText("/sign-in?invitation=");
  await button(page, "Done").click();
  await page.getByRole("tab", { name: "Audit" }).click();
  await audit(page, "audit-phone");
  await page.goto("/healthz");
  await page.context().clearCookies();
  // The page only offers this provider, which is none.
  const provider = { BATON_OIDC_ISSUER: baton.address, BATON_OIDC_CLIENT_ID: "baton" };
  await baton.restartWith({ ...provider, BATON_PUBLIC_URL: baton.address, BATON_TOKEN: "open-sesame" });
  await page.goto("/");
  await page.getByText("Use the server's token").click();
  await expect(page.getByRole("link", { name: "Continue with single sign-on" })).toBeVisible();
  await audit(page, "sign-in-phone");
});

test("an account that comes back from its provider is told whether it is connected", async ({ app: _, page }) => {
  await becomeAdmin(page);
  const me = await (await page.request.get("/api/me")).json();
  let connects = false;
  let mayConnect = true;
  await intercept(page, "**/api/me", (route) => route.fulfill({ json: { ...me, may_connect: mayConnect } }));
  await intercept(page, "**/sign-in/oidc", (route) => {
    mayConnect = !connects;
    return route.fulfill({ status: 303, headers: { location: connects ? "/runs" : "/inbox" } });
  });
  await page.reload();
  const said = page.getByText("Single sign-on is connected.");
  for (const [outcome, heading] of [[false, "Inbox"], [true, "Runs"]] as const) {
    connects = outcome;
    await page.locator(".nav-item.user").click();
    await page.getByRole("link", { name: "Connect single sign-on" }).click();
    await expect(page.getByRole("heading", { name: heading, exact: true })).toBeVisible();
    await expect(page.locator(".nav-item.user")).toBeVisible();
    await expect(said).toHaveCount(Number(outcome));
  }
});
