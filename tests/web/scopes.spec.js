import { expect, test } from "./support/fixtures.js";

test("a scope is opened, written to and cleared by itself", { tag: "@postgres" }, async ({
  app,
  page,
  expectedFailures,
}) => {
  expectedFailures.push("400");
  await app.remember("I keep bees");
  await app.open();
  await app.place.click();
  const name = page.getByRole("textbox", { name: "Scope" });
  await name.fill("work//api");
  await app.button("Open").click();
  await expect(app.dialog.getByRole("alert")).toContainText(/scope/i);
  await name.fill("work/café");
  await app.button("Open").click();
  await expect(app.place).toContainText("Scope work/café");
  await expect(page.getByText("Nothing remembered yet")).toBeVisible();

  await app.button("Add memory").click();
  await page.getByLabel("What to remember").fill("Deploys are on Fridays");
  await app.button("Remember").click();
  await expect(app.cards).toHaveText([/Fridays/]);
  await page.getByRole("searchbox").fill("keep bees");
  await expect(app.card("bees")).toContainText("General memory");

  await app.place.click();
  const parts = page.getByRole("list", { name: "Parts of memory" }).getByRole("listitem");
  const scope = parts.filter({ hasText: "work/café" });
  await expect(scope).toContainText("1 fact");
  await app.expectAccessible();
  await app.button("Clear work/café").click();
  await app.button("Clear", app.dialog).click();
  await expect(parts).toHaveText([/General memory/, /Shared knowledge/]);
  expect(await app.stored("?scope=*")).toEqual(["I keep bees"]);
});

test("shared knowledge is managed on its own page, and end users only recall it", async ({
  app,
  page,
}) => {
  await app.remember("I keep bees");
  await app.open();
  await app.place.click();
  await page.getByRole("link", { name: "Shared knowledge" }).click();
  await expect(page.getByText("Nothing is shared yet")).toBeVisible();
  await expect(app.messageBox).toBeHidden();
  await app.button("Add memory").click();
  await page.getByLabel("What to remember").fill("Refunds take five days");
  await app.button("Remember").click();
  await app.button("Edit").click();
  await page.getByLabel("What to remember").fill("Refunds take three days");
  await app.button("Save").click();
  await expect(app.cards).toHaveText([/three days/]);
  await app.expectAccessible();

  await app.open({ query: "?end_user=zoe" });
  const turn = await app.settled(await app.say("How long do refunds take?"));
  await app.button("1 memory recalled", turn).click();
  await expect(app.cards).toHaveText([/three days.*Shared knowledge/]);
  await expect(app.button("Delete")).toHaveCount(0);

  await app.open({ query: "?shared=true" });
  await app.button("Clear All").click();
  await app.button("Clear", app.dialog).click();
  await expect(page.getByText("Nothing is shared yet")).toBeVisible();
  expect(await app.stored()).toEqual(["I keep bees"]);
});

test("Smart Forget names the part on screen, and acts on no other", async ({ app }) => {
  const stale = { importance: 0.05, expires_at: "2020-01-01" };
  // More than a batch of them comes before the general memory's.
  for (let n = 0; n < 21; n++) await app.remember("ok thanks", { ...stale, scope: `work/${n}` });
  await app.remember("lol sure", stale);
  await app.remember("hm right", { ...stale, shared: true });

  for (const { query, name, fact } of [
    { query: "", name: "your memory, outside its scopes", fact: /lol sure/ },
    { query: "?scope=work/3", name: "the scope work/3 of your memory", fact: /ok thanks/ },
    { query: "?shared=true", name: "the shared knowledge", fact: /hm right/ },
  ]) {
    await app.open({ query });
    await app.button("Smart Forget").click();
    await expect(app.dialog.getByRole("listitem")).toHaveText([fact]);
    await expect(app.dialog).toContainText(`expired facts in ${name}.`);
    await app.button("Erase 1 fact").click();
    await expect(app.dialog).toContainText("Erased1");
    expect(await app.stored(query)).toEqual([]);
  }
  expect(await app.stored("?scope=*")).toEqual(Array(20).fill("ok thanks"));
});

test("deleting a conversation leaves what its session said in other scopes", async ({ app }) => {
  for (const scope of [undefined, "work", "home"]) {
    const messages = [{ content: `Hello from ${scope ?? "nowhere"}` }];
    await app.api("POST", "/ingest", { session_id: "s1", scope, messages });
  }
  for (const { query, title } of [
    { query: "?scope=home", title: "Hello from home" },
    { query: "", title: "Hello from nowhere" },
  ]) {
    await app.open({ query });
    await app.button("Conversations").click();
    await app.button(`Delete ${title}`).click();
    await app.button("Delete", app.dialog).click();
    await expect(app.dialog.getByText("None yet")).toBeVisible();
  }
  expect(await app.stored("?scope=*&kind=message")).toEqual(["Hello from work"]);
});
