import { expect, test } from "./support/fixtures.js";

test("the tour learns, recalls and revises without touching real facts", async ({
  app,
  page,
  expectedFailures,
}) => {
  expectedFailures.push("503");
  await app.remember("I live in Porto.");
  await app.open();
  await page.getByRole("link", { name: "Take the tour" }).click();
  await expect(app.place).toContainText("Scope guide-samples");
  const steps = page.getByRole("region", { name: "How this works" }).getByRole("listitem");
  /** @param {number} step */
  async function play(step) {
    await steps.nth(step).getByRole("button").click();
    await expect(steps.nth(step)).toHaveClass("done");
  }

  const outage = { status: 503, json: { detail: "the database is unreachable" } };
  await page.route("**/chat", (route) => route.fulfill(outage), { times: 1 });
  await steps.first().getByRole("button").click();
  await expect(app.turns.getByRole("alert")).toBeVisible();
  await expect(steps.first()).not.toHaveClass("done");

  await play(0);
  await expect(app.card("Lisbon")).toBeVisible();
  await play(1);
  await expect(app.turns).toHaveCount(0);
  await play(2);
  await expect(app.turns.locator(".reply-text")).toContainText("Miso");
  await play(3);
  await expect(app.turns.last()).toContainText(/Revised.*Lisbon.*Berlin/);
  await app.expectAccessible();
  await app.button("History", app.card("Berlin")).click();
  await expect(app.dialog).toContainText(/Lisbon.*Learnt from a message/);
  await app.button("Close").click();

  await steps.last().getByRole("button").click();
  await app.button("Clear", app.dialog).click();
  await expect(app.place).toContainText("General memory");
  expect(await app.stored("?scope=*&kind=all")).toEqual(["I live in Porto."]);
});

test("a reply leads to its memories and says why, and a refresh disturbs nothing", async ({
  app,
  page,
}) => {
  const { id } = await app.remember("I keep bees");
  await app.open();
  const turn = await app.settled(await app.say("Do I keep bees?"));
  await page.getByRole("searchbox").fill("xqzzv");
  await expect(app.button("Show loose matches too")).toBeVisible();

  await turn.getByText("No chat model").click();
  const inReply = page.getByRole("button", { name: /^In this reply/ });
  await expect(inReply).toHaveAttribute("aria-pressed", "true");
  await expect(app.card("bees").locator(".why p").first()).toHaveText(/^Recalled #1 \w+ \w+.*\.$/);
  const numbers = app.card("bees").getByRole("definition").first();
  await expect(numbers).toBeHidden();
  const disclosure = app.card("bees").getByText("How it scored");
  await disclosure.press("Enter");
  await expect(numbers).toHaveText(/^[+−]\d/);

  await app.api("PATCH", `/memory/${id}`, { content: "I keep bees and hens" });
  await app.refresh();
  await expect(app.card("hens")).toContainText("It then read: I keep bees");
  await expect(disclosure).toBeFocused();
  await expect(numbers).toBeVisible();
  await expect(inReply).toHaveAttribute("aria-pressed", "true");
});

test("a conversation is kept, reopened and deleted, unless keeping is off", {
  tag: "@postgres",
}, async ({ app, page }) => {
  const keep = page.getByRole("checkbox", { name: /^Keep conversations/ });
  await app.open();
  await expect(keep).toBeChecked();
  const sent = page.waitForRequest("**/chat");
  await app.settled(await app.say("I live in Porto."));
  expect((await sent).headers()["x-timezone"]).toBe("Pacific/Auckland");

  await keep.uncheck();
  await page.reload();
  await expect(keep).not.toBeChecked();
  await app.settled(await app.say("Is this off the record?"));
  await keep.check();

  await app.button("Conversations").click();
  await expect(app.dialog.getByRole("listitem")).toHaveText([/I live in Porto.*1 message/]);
  await app.expectAccessible();
  await app.button("I live in Porto.", app.dialog).click();
  await expect(app.turns).toHaveText([/I live in Porto/]);
  await app.settled(await app.say("Where do I live?"));

  await app.button("Conversations").click();
  await expect(app.dialog.getByRole("listitem")).toHaveText([/2 messages/]);
  await app.button("Delete I live in Porto.").click();
  await app.button("Delete", app.dialog).click();
  await expect(app.dialog.getByText("None yet")).toBeVisible();
  expect(await app.stored("?kind=all")).toEqual(["I live in Porto."]);
});

test("the page says how to add a model, and sends no blank message", async ({ app, page }) => {
  await app.open();
  await page.getByText("Add a model").click();
  await expect(page.getByText("OPENAI_API_KEY=")).toBeVisible();
  await app.say("  ");
  await expect(app.turns).toHaveCount(0);

  await app.messageBox.fill("one");
  await page.keyboard.press("Shift+Enter");
  await page.keyboard.type("two");
  await expect(app.messageBox).toHaveValue("one\ntwo");
  await app.button("Send").click();
  await expect(app.turns).toHaveCount(1);
  await expect(app.messageBox).toHaveValue("");
});

test("chat and Copy work on plain HTTP under any host name", async ({ app, page }) => {
  await app.open({ url: app.url.replace("127.0.0.1", "memagent.test") });
  expect(await page.evaluate(() => isSecureContext)).toBe(false);
  const turn = await app.settled(await app.say("I am allergic to peanuts."));
  await expect(app.card("peanuts")).toBeVisible();
  await app.button("Copy", turn).click();
  await expect(app.button("Copied")).toBeVisible();
  expect(await app.pasted()).toContain("No chat model");
});

test("failed messages go back to the box when the chat is cleared", async ({
  app,
  page,
  expectedFailures,
}) => {
  expectedFailures.push("ERR_FAILED");
  await app.open();
  await page.route("**/chat", (route) => route.abort());
  for (const control of ["New Session", "Clear Chat"]) {
    for (const message of ["one", "two"]) {
      await expect((await app.say(message)).getByRole("alert")).toBeVisible();
    }
    await app.messageBox.fill("three");
    await app.button(control).click();
    await expect(app.turns).toHaveCount(0);
    await expect(app.messageBox).toHaveValue("one\n\ntwo\n\nthree");
  }
  await page.reload();
  await expect(app.messageBox).toHaveValue("one\n\ntwo\n\nthree");
});

test("a reply without a model is plain lines of what is remembered", async ({ app }) => {
  const at = "2024-03-05T10:00:00+13:00";
  const messages = [
    { content: "Hello there", at },
    { content: "Why do bees swarm in spring?", at },
  ];
  await app.api("POST", "/ingest", { session_id: "s1", messages });
  await app.remember("I keep bees.", { at, context: "a chat about hobbies" });
  await app.open();
  const turn = await app.settled(await app.say("What about bees?"));
  const lines = await turn.locator(".reply-text li").allTextContents();
  expect(lines).toContain("I keep bees. (noted on 5 March 2024)");
  expect(lines).toContain("On 5 March 2024, you said “Why do bees swarm in spring?”");
  await expect(turn.locator(".reply-text")).not.toContainText(/\[|User:|Recorded:/);
});
