import { MARKUP } from "./support/app.js";
import { expect, testWithModel as test } from "./support/fixtures.js";

test("a reply is Markdown while it streams, and its HTML stays text", async ({
  app,
  page,
  model,
}) => {
  await app.open();
  await expect(page.getByText(/^Replies by .*x$/)).toBeVisible();
  const turn = await app.say(`Say ${MARKUP}`);
  const reply = turn.locator(".reply-text");
  const exchange = await model.next();
  exchange.write(
    "<think>They want code.</think>\n# Plan 🐝\n\n**Two** steps &amp; more:\n\n```sh\nls <a>\n",
  );
  await expect(reply.getByRole("heading")).toHaveText("Plan 🐝");
  await expect(reply.locator("pre")).toHaveText("ls <a>");
  await expect(reply.locator("pre")).toHaveCSS("white-space", "pre");
  await expect(reply.getByText("They want code.")).toBeHidden();
  await expect(app.button("Send")).toBeDisabled();

  const links =
    "[a](https://example.com) [b](javascript:alert(1)) [c](app) ![d](https://example.com/d)";
  exchange.end(`pwd\n\`\`\`\n\n3. x\n\n| k |\n|--:|\n| v |\n\n${MARKUP}\n\n${links}`, "length");
  await app.settled(turn);
  await expect(reply).toContainText("Two steps & more");
  await expect(reply).toContainText(MARKUP);
  await expect(reply.locator("ol")).toHaveAttribute("start", "3");
  await expect(reply.getByRole("cell")).toHaveCSS("text-align", "right");
  await expect(reply.getByRole("link")).toHaveText(["a", "Image: d"]);
  await expect(turn.locator("img, script, b")).toHaveCount(0);
  await expect(turn).toContainText("cut off at the model’s length limit");
  await app.expectAccessible();

  await app.button("Copy code").click();
  await expect(app.button("Copied")).toBeVisible();
  expect(await app.pasted()).toBe("ls <a>\npwd");
});

test("Stop and New Session end a reply, and its message is still remembered", async ({
  app,
  model,
}) => {
  model.judgements.facts = ["I keep bees.", "My van is green."];
  await app.open();
  const turn = await app.say("I keep bees.");
  (await model.next()).write("Half a");
  await expect(turn).toContainText("Half a");
  await app.button("Stop").click();
  await expect(turn).toContainText(/Half a.*You stopped this reply.*Stored I keep bees/);

  const next = await app.say("My van is green.");
  (await model.next()).write("Never finished");
  await expect(next).toContainText("Never finished");
  await app.button("New Session").click();
  await expect(app.card("van")).toBeVisible();
  expect(await app.stored()).toEqual(["I keep bees.", "My van is green."]);
  expect((await app.stored("?kind=message")).filter((it) => it.includes("bees"))).toHaveLength(1);
});

test("a conversation that is deleted while a reply streams stays deleted", {
  tag: "@postgres",
}, async ({ app, model }) => {
  model.judgements.facts = ["My van is green."];
  await app.open();
  const opening = await app.say("Hello");
  (await model.next()).end("Hi.");
  await app.settled(opening);
  const turn = await app.say("My van is green.");
  (await model.next()).write("Half a");
  await expect(turn).toContainText("Half a");

  await app.button("Conversations").click();
  await app.button("Delete Hello").click();
  await app.button("Delete", app.dialog).click();
  await expect(app.turns).toHaveCount(0);
  // A message is stored together with its facts, so by now it would be back.
  await expect.poll(() => app.stored()).toEqual(["My van is green."]);
  await expect.poll(() => app.stored("?kind=message")).toEqual([]);
  await expect(app.dialog.getByText("None yet")).toBeVisible();
});

test("a message that was not remembered goes back to the box with its chat", async ({
  app,
  model,
}) => {
  model.judgements.refuses = true;
  await app.open();
  const turn = await app.say("I keep bees.");
  (await model.next()).end("Lovely.");
  await expect(turn.getByRole("alert")).toContainText("This message was not remembered");
  await app.button("Clear Chat").click();
  await expect(app.messageBox).toHaveValue("I keep bees.");

  const next = await app.say("My van is green.");
  (await model.next()).write("Half a");
  await expect(next).toContainText("Half a");
  await app.button("New Session").click();
  await expect(app.messageBox).toHaveValue("My van is green.");
});

test("what the user chose while a reply arrived outlasts its extraction", async ({
  app,
  page,
  model,
}) => {
  model.judgements.facts = ["My van is green."];
  await app.remember("I keep bees");
  await app.open();
  const turn = await app.say("My van is green.");
  const exchange = await model.next();
  exchange.write("Nice");
  await app.button("1 memory recalled", turn).press("Enter");
  await expect(app.cards).toHaveText([/bees.*Recalled #1/]);
  await app.button("Edit", app.cards).focus();

  const refreshed = page.waitForResponse(/\/memory\/[\w-]+$/);
  exchange.end(".");
  await app.settled(turn);
  await refreshed;
  await expect(app.button("In this reply 1")).toHaveAttribute("aria-pressed", "true");
  await expect(app.button("Edit", app.cards)).toBeFocused();
});

test("a model's revision shows old and new, with its reason, and can be split", {
  tag: "@postgres",
}, async ({ app, model }) => {
  const [before, after] = [
    "On most days I go to the office by tram.",
    "On most days I go to the office by bicycle.",
  ];
  await app.remember(before);
  model.judgements.facts = [after];
  model.judgements.ruling = { verdict: "UPDATE", reason: `a new commute ${MARKUP}`, id: "c1" };
  await app.open();
  const turn = await app.say(after);
  (await model.next()).end("Good for you.");
  await expect(turn.getByRole("deletion")).toHaveText(before);
  await expect(turn.getByRole("insertion")).toHaveText(after);

  await app.button("History", app.card("bicycle")).click();
  await expect(app.dialog).toContainText(`A new commute ${MARKUP}`);
  await app.button("Close").click();
  await app.button("Both are true", turn).click();
  await expect(turn).toContainText("Both are kept");
  await expect(app.cards).toHaveCount(2);
  expect(await app.stored()).toEqual([after, before]);

  await expect(app.card("bicycle").locator(".why")).toBeHidden();
  await expect(app.card("tram")).toContainText("Recalled #1");
  await app.button("1 memory recalled", turn).click();
  await expect(app.cards).toHaveText([/by tram.*Recalled #1/]);
  await expect(app.cards).not.toContainText("It then read");
});

test("Add names what it revised, and Undo takes back only that", async ({ app, page, model }) => {
  const { id } = await app.remember("I live in Porto.");
  model.judgements.ruling = { verdict: "UPDATE", reason: "a new home", id: "c1" };
  await app.open();
  /** @param {string} text */
  async function add(text) {
    await app.button("Add memory").click();
    await page.getByLabel("What to remember").fill(text);
    await app.button("Remember").click();
    await expect(app.dialog.getByRole("deletion")).toHaveText("I live in Porto.");
  }

  await add("I live in Berlin.");
  await app.button("Undo").click();
  await expect(app.dialog).toContainText("Undone");
  expect(await app.stored()).toEqual(["I live in Porto."]);
  await app.button("Done").click();

  await add("I live in Oslo.");
  await app.api("PATCH", `/memory/${id}`, { content: "I live in Graz." });
  await app.button("Undo").click();
  await expect(app.dialog.getByRole("alert")).toContainText(/changed since.*Graz/);
  expect(await app.stored()).toEqual(["I live in Graz."]);
});

test("a failed message is retried with the time at which it was typed", async ({
  app,
  page,
  model,
  expectedFailures,
}) => {
  expectedFailures.push("ERR_FAILED");
  model.judgements.facts = ["I live in Porto.", "I live in Berlin."];
  model.judgements.ruling = { verdict: "UPDATE", reason: "a new home", id: "c1" };
  await app.open();
  await page.route("**/chat", (route) => route.abort(), { times: 1 });
  const older = await app.say("I live in Porto.");
  await expect(older.getByRole("alert")).toHaveText("The server could not be reached.");
  const newer = await app.say("I live in Berlin.");
  (await model.next()).end("Noted.");
  await app.settled(newer);

  await app.button("Retry", older).click();
  (await model.next()).end("Noted.");
  await expect(older).toContainText("Added to the past of I live in Berlin.");
  await expect(older.getByRole("alert")).toHaveCount(0);
  expect(await app.stored()).toEqual(["I live in Berlin."]);
});

test("what a model takes for known is shown, and can be stored anyway", async ({ app, model }) => {
  const [known, said] = [
    "On most days I go to work by tram.",
    "On most days I go to work by train.",
  ];
  await app.remember(known);
  model.judgements.facts = [said];
  model.judgements.ruling = { verdict: "DUPLICATE", reason: "the same commute", id: "c1" };
  await app.open();
  const turn = await app.say(said);
  (await model.next()).end("I know.");
  await expect(turn).toContainText(`Already known ${known}`);
  await app.button("Store anyway").click();
  await app.button("Remember").click();
  await expect(app.cards).toHaveCount(2);
  expect(await app.stored()).toEqual([said, known]);
});

test("Smart Forget erases only what it offered to, and says when its review failed", async ({
  app,
  model,
}) => {
  await app.remember("The bus was late", { expires_at: "2020-01-01" });
  await app.open();
  model.judgements.refuses = true;
  await app.button("Smart Forget").click();
  await expect(app.dialog.getByRole("listitem")).toContainText("Not reviewed");

  model.judgements.refuses = false;
  await app.button("Review again").click();
  await expect(app.dialog.getByRole("listitem")).toContainText(/Keep.*it may still help/);
  model.judgements.vote = { verdict: "DELETE", reason: "on second thoughts" };
  await app.button("Keep for a week").click();
  await expect(app.dialog.getByRole("listitem")).toContainText("Kept");
  expect(await app.stored()).toEqual(["The bus was late"]);
});

test("a model writes the profile's summary when asked", async ({ app, page, model }) => {
  model.judgements.summary = "Ana lives in Porto.";
  await app.remember("I live in Porto.");
  await app.open();
  await app.button("About you").click();
  await app.button("Write a summary").click();
  await expect(page.getByText("Ana lives in Porto.")).toBeVisible();
});

test("a reply that fails or breaks off can be retried", async ({
  app,
  model,
  expectedFailures,
}) => {
  expectedFailures.push("502");
  await app.open();
  const turn = await app.say("Hello");
  (await model.next()).refuse();
  await expect(turn.getByRole("alert")).toBeVisible();
  await app.expectAccessible();

  await app.button("Retry", turn).click();
  const broken = await model.next();
  broken.write("Half a");
  await expect(turn).toContainText("Half a");
  broken.cut();

  await app.button("Retry", turn).click();
  (await model.next()).end("A whole reply.");
  await expect(turn.locator(".markdown")).toHaveText("A whole reply.");
  await expect(turn.getByRole("alert")).toHaveCount(0);
  await expect(app.turns).toHaveCount(1);
});

test("a message that could not be remembered can be retried", async ({ app, model }) => {
  model.judgements.refuses = true;
  await app.open();
  const turn = await app.say("I keep bees.");
  (await model.next()).end("Lovely.");
  await expect(turn.getByRole("alert")).toContainText("This message was not remembered");

  model.judgements.refuses = false;
  await app.button("Retry", turn).click();
  await expect(turn).toContainText("Nothing new to store");
});

test("a thread goes to the model, cut to fit, until it is cleared; reopening brings it back", async ({
  app,
  page,
  model,
}) => {
  await app.open();
  const session = page.getByText(/^session \w+$/);
  const firstSession = await session.textContent();

  /**
   * @param {string} message
   * @param {string} reply
   */
  async function threadSentWith(message, reply = `re: ${message}`) {
    const turn = await app.say(message);
    const exchange = await model.next();
    exchange.end(reply);
    await app.settled(turn);
    return exchange.messages.slice(1).map(({ content }) => content.slice(0, 20));
  }

  await threadSentWith("one", "<think>Hm.</think>re: one");
  expect(await threadSentWith("two")).toEqual(["one", "re: one", "two"]);
  await app.button("Clear Chat").click();
  await expect(session).toHaveText(firstSession ?? "");
  expect(await threadSentWith("three")).toEqual(["three"]);

  await app.button("New Session").click();
  await expect(session).not.toHaveText(firstSession ?? "");
  await threadSentWith("four", `x${"🐝 ".repeat(15_000)}`);
  expect(await threadSentWith("five")).toHaveLength(3);

  await app.button("Conversations").click();
  await app.button("one", app.dialog).click();
  await expect(app.turns).toHaveText([/one.*re: one/, /two.*re: two/, /three.*re: three/]);
  expect(await threadSentWith("six")).toHaveLength(7);
});

// The fake embedder is what makes this many memories quick to store.
test("10,000 memories are paged with a bounded number of cards", async ({ app, page }) => {
  for (let batch = 0; batch < 10; batch++) {
    const messages = Array.from({ length: 1000 }, (_, index) => ({
      role: "assistant",
      content: `Note ${batch * 1000 + index}`,
    }));
    await app.api("POST", "/ingest", { session_id: `s${batch}`, messages });
  }
  await app.open();
  await app.button("Messages").click();
  const pager = page.getByRole("navigation", { name: "Pages of memories" });
  await expect(pager).toContainText("1–50 of 10,000");
  await expect(app.button("Previous")).toBeDisabled();

  const pages = [await app.cards.allTextContents()];
  for (const range of ["51–100", "101–150", "151–200"]) {
    await app.button("Next").click();
    await expect(pager).toContainText(range);
    await expect(app.cards).toHaveCount(50);
    pages.push(await app.cards.allTextContents());
  }
  expect(new Set(pages.flat()).size).toBe(200);

  await app.button("Previous").click();
  await expect(app.cards).toHaveText(pages[2] ?? []);

  await page.getByRole("searchbox").fill("Note 1321");
  await expect(app.card("Note 1321")).toContainText("Match #");
});
