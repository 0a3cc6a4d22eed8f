import { MARKUP } from "./support/app.js";
import { expect, test } from "./support/fixtures.js";

const LONG_AGO = "2020-01-01";

test("cards are ordered by importance and show the time they have left", async ({ app }) => {
  await app.remember("It is raining", { importance: 0.1 });
  await app.remember("I'm allergic to peanuts", { importance: 0.9 });
  await app.remember("The bus was late", { importance: 0.05, expires_at: LONG_AGO });
  await app.remember("I'm reading Middlemarch", { importance: 0.4 });
  await app.open();

  await expect(app.cards).toHaveText([
    /peanuts.*Permanent.*0\.90/,
    /Middlemarch.*7 days left/,
    /raining.*24 hours left/,
    /bus.*Expired/,
  ]);
  const bars = await app.cards
    .locator(".life-bar")
    .evaluateAll((all) => all.map((bar) => getComputedStyle(bar).getPropertyValue("--life")));
  expect(new Set(bars).size).toBe(4);
});

test("a memory is added, edited and restored, and its markup stays text", async ({ app, page }) => {
  await app.open();
  await app.button("Add memory").click();
  await page.keyboard.type(MARKUP);
  await app.button("Remember").click();
  await expect(app.cards).toContainText(MARKUP);

  await app.button("Edit").click();
  await expect(page.getByLabel("What to remember")).toHaveValue(MARKUP);
  await page.getByLabel("What to remember").fill("I keep bees");
  await page.getByRole("slider", { name: "Importance" }).fill("0.77");
  await app.expectAccessible();
  await app.button("Save").click();
  await expect(app.cards).toHaveText([/I keep bees.*0\.77/]);
  await expect(app.button("Edit")).toBeFocused();

  await app.button("History").click();
  const versions = app.dialog.getByRole("listitem");
  await expect(versions).toHaveText([/I keep bees.*Current/, /<b>bold<\/b>.*Earlier/]);
  await app.button("Undo").click();
  await expect(versions.filter({ hasText: "Current" })).toContainText(MARKUP);
  await expect(versions.filter({ hasText: "Undone" })).toContainText("I keep bees");
  await expect(versions.first()).toContainText("Brought back by Undo");
  await expect(app.button("Undo")).toHaveCount(0);
  await app.expectAccessible();
  await page.keyboard.press("Escape");

  await expect(app.cards).toContainText(MARKUP);
  await expect(app.cards.locator("img, script, b")).toHaveCount(0);
  expect(await app.stored()).toEqual([MARKUP]);
});

test("Add keeps its text when refused, and tells of a known fact or a secret", async ({
  app,
  page,
  expectedFailures,
}) => {
  expectedFailures.push("409", "413");
  await app.remember("I keep bees and hens.");
  await app.open();
  await app.button("Add memory").click();
  const text = page.getByLabel("What to remember");
  await text.fill("long text ".repeat(7000));
  await app.button("Remember").click();
  await expect(app.dialog.getByRole("alert")).toContainText("64 KiB");

  await text.fill("i keep bees and hens");
  await app.button("Remember").click();
  await expect(app.dialog).toContainText(/already known.*I keep bees and hens\./);
  await expect(text).toHaveValue("i keep bees and hens");

  await text.fill(`The deploy token is ghp_${"a1B2".repeat(9)}`);
  await app.button("Remember").click();
  await expect(app.dialog).toContainText("1 secret was masked");
});

test("Cancel during a slow save leaves nothing stored", async ({ app, page }) => {
  await app.open();
  const request = await app.hold("**/memory");
  await app.button("Add memory").click();
  await page.getByLabel("What to remember").fill("I keep bees");
  await app.button("Remember").click();
  const held = await request();
  await app.button("Cancel").click();
  const takenBack = page.waitForResponse((response) => response.request().method() === "DELETE");
  await held.continue();
  await takenBack;
  expect(await app.stored()).toEqual([]);
});

test("a new memory comes first, and a long one stays short until it is opened", async ({
  app,
  page,
}) => {
  await app.remember(`${"A line of notes.\n".repeat(300)}The end.`, { importance: 1 });
  await app.open();
  await app.button("Messages").click();
  await app.button("Add memory").click();
  await page.getByLabel("What to remember").fill("It is raining");
  await app.button("Remember").click();
  await expect(app.cards).toHaveText([/raining.*Just stored/, /notes/]);
  expect((await app.card("notes").boundingBox())?.height).toBeLessThan(300);
  await app.button("Show all").click();
  await expect(app.dialog).toContainText("The end.");
});

test("pinning makes a memory permanent, and unpinning gives it a week", async ({ app, page }) => {
  const { id } = await app.remember("It is raining", { importance: 0.1 });
  await app.open();
  await app.button("Pin").press("Enter");
  await expect(app.button("Pin")).toHaveAttribute("aria-pressed", "true");
  await expect(app.cards).toContainText("Permanent");
  expect((await app.api("GET", `/memory/${id}`)).expires_at).toBeNull();

  await page.keyboard.press("Enter");
  await expect(app.cards).toContainText("7 days left");
});

test("search gives only what bears on it, unless asked for more", async ({ app, page }) => {
  await app.remember("I work at Acme", { importance: 0.9 });
  await app.remember("My dog is called Biscuit", { importance: 0.7 });
  await app.open();
  await page.getByRole("searchbox").fill("dog called Biscuit");
  await expect(app.card("Biscuit")).toContainText("Match #");

  await page.getByRole("searchbox").fill("xqzzv");
  await expect(page.getByText("No matches", { exact: true })).toBeVisible();
  await app.button("Show loose matches too").click();
  await expect(app.cards).toHaveText([/Match #1/, /Match #2/]);
  await page.getByRole("searchbox").clear();
  await expect(page.getByText("Match #")).toHaveCount(0);
  await expect(app.cards).toHaveText([/Acme/, /Biscuit/]);
});

test("Delete trims a fact's message, and it and Clear All ask first", { tag: "@postgres" }, async ({
  app,
  page,
}) => {
  const messages = [{ content: "I live in Porto. I am allergic to peanuts." }];
  await app.api("POST", "/ingest", { messages });
  await app.open();

  await app.button("Delete", app.card("peanuts")).click();
  await expect(app.button("Cancel")).toBeFocused();
  await page.keyboard.press("Enter");
  await app.button("Clear All").click();
  await app.button("Cancel").click();
  expect(await app.stored()).toHaveLength(2);

  await app.button("Delete", app.card("peanuts")).click();
  await app.button("Delete", app.dialog).click();
  await expect(app.cards).toHaveText([/Porto/]);
  const [message] = await app.stored("?kind=message");
  expect(message).toContain("I live in Porto.");
  expect(message).not.toContain("peanuts");

  await app.button("Clear All").click();
  await app.button("Clear All", app.dialog).click();
  await expect(page.getByText("Nothing remembered yet")).toBeVisible();
  expect(await app.stored()).toEqual([]);
});

test("Smart Forget asks before it erases, and its report outlives the dialog", async ({
  app,
  page,
}) => {
  await app.remember("I keep bees", { importance: 0.9 });
  await app.remember("I'm allergic to peanuts", { importance: 0.8, expires_at: LONG_AGO });
  await app.remember("ok thanks", { importance: 0.05, expires_at: LONG_AGO });
  await app.open();

  await app.button("Smart Forget").click();
  await expect(app.dialog).toContainText(/kept messages stay.*Nothing has been erased yet/);
  expect(await app.stored()).toHaveLength(3);
  await app.expectAccessible();
  await app.button("Erase 1 fact").click();
  await expect(app.dialog).toContainText("Erased1Kept1");
  await page.keyboard.press("Escape");
  await expect(app.cards).toHaveText([/bees/, /peanuts.*7 days left/]);

  await app.button("Smart Forget").click();
  await expect(app.dialog).toContainText("Nothing has expired");
  await page.getByText("What the last review did").click();
  await expect(app.dialog.getByRole("listitem").first()).toContainText("Erasedok thanks");
});

test("Smart Forget erases only what it showed, as it showed it, and leaves messages", {
  tag: "@postgres",
}, async ({ app }) => {
  const stale = { importance: 0.05, expires_at: LONG_AGO, revise: false };
  const unseen = await app.remember("ok thanks", { ...stale, expires_at: null });
  const pinned = await app.remember("lol sure", stale);
  const kept = await app.remember("I'm allergic to peanuts", { ...stale, importance: 0.8 });
  const { facts } = await app.api("POST", "/ingest", { messages: [{ content: "I keep bees." }] });
  await app.api("PATCH", `/memory/${facts[0].id}`, { importance: 0.05, expires_at: LONG_AGO });
  await app.open();
  await app.button("Smart Forget").click();
  await expect(app.button("Erase 2 facts")).toBeVisible();

  await app.api("PATCH", `/memory/${unseen.id}`, { expires_at: LONG_AGO });
  for (const { id } of [pinned, kept])
    await app.api("PATCH", `/memory/${id}`, { expires_at: null });
  await app.button("Erase 2 facts").click();
  await expect(app.dialog).toContainText("Erased1Kept0");
  await expect(app.dialog).toContainText("2 facts had changed since the review");
  expect(await app.stored()).toEqual(["I'm allergic to peanuts", "lol sure", "ok thanks"]);
  expect(await app.stored("?kind=message")).toEqual(["I keep bees."]);
  expect((await app.api("GET", `/memory/${kept.id}`)).expires_at).toBeNull();
});

test("the panel picks up what another client stores", async ({ app, page }) => {
  await page.clock.install();
  await app.open();
  await expect(page.getByText("Nothing remembered yet")).toBeVisible();
  await app.remember("I keep bees");
  await page.clock.fastForward("00:20");
  await expect(app.card("bees")).toBeVisible();
});

test("the panel shows that it is loading, and a failure with retry", async ({
  app,
  page,
  expectedFailures,
}) => {
  expectedFailures.push("503");
  await app.remember("I keep bees");
  await page.clock.install();
  await page.clock.pauseAt(Date.now() + 3_600_000);
  const request = await app.hold("**/memories?*");
  await app.open();
  await expect(page.getByText("Loading memories…")).toBeVisible();

  await (await request()).fulfill({ status: 503, json: { detail: "the database is unreachable" } });
  await expect(page.getByText("The database is unreachable")).toBeVisible();
  await app.button("Retry").click();
  await expect(app.card("bees")).toBeVisible();
});
