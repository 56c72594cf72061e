import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { example, serve, TOKEN } from "../server";
import { editing, start, useBrowser, visitor } from "./designer";

useBrowser();

const ODD =
  "\uFEFF# Größe 😀\r\nsteps:   # the work\r\n\r\n-   name: 'first'\r\n    type: wait\r\n    for:   1s   # not long\r\n\r\n# the end";

test("opening changes no byte, and an edit only its own line", async () => {
  const designer = await editing(ODD);
  for (const view of ["Code", "Builder"]) await designer.tab(view);
  await designer.select("first");
  await designer.field("For").click();
  expect(await designer.save()).toBe(ODD);
  await designer.fill("For", "2s");
  expect(await designer.save()).toBe(ODD.replace("1s", "2s"));
});

test("a file that changes is followed, but never saved over unasked", async () => {
  const designer = await editing(ODD);
  const { server, page } = designer;
  await server.write("flow.yaml", ODD.replace("first", "second"));
  await designer.select("second");
  await designer.fill("For", "2s");
  const theirs = ODD.replace("first", "third");
  await server.write("flow.yaml", theirs);
  await page.keyboard.press("Control+s");
  await designer.see("The file has changed");
  expect(await server.read("flow.yaml")).toBe(theirs);
  await designer.press("Load the newer file");
  await designer.box("third").waitFor();
  await designer.press("Undo");
  expect(await designer.save()).toBe(ODD.replace("first", "second").replace("1s", "2s"));
});

test("edits outlast a visit to another screen, and a server that is away", async () => {
  const designer = await editing(ODD);
  await designer.select("first");
  await designer.fill("Name", "kept");
  await designer.go("/overview");
  await designer.see("Nothing has run yet");
  await designer.open("flow.yaml");
  await designer.page.context().setOffline(true);
  await designer.press("Save");
  await designer.see("cannot be reached", ".offline");
  await designer.page.context().setOffline(false);
  await designer.page.locator(".offline").waitFor({ state: "detached" });
  expect(await designer.save()).toContain("name: kept");
});

test("a circuit is drawn, follows its JSON, runs and converts", async () => {
  const circuit = await example("circuit/onboarding.json");
  const designer = await start({ "onboarding.json": circuit, "badge.json": await example("circuit/badge.json") });
  await designer.open("onboarding.json");
  await designer.tab("Split");
  await designer.page.getByLabel("Source").fill(circuit.replaceAll("Turn down", "Decline"));
  await designer.box("Decline").waitFor();
  await designer.run('{"verification": "failure"}', "Failed");
  await designer.box("Decline", "[data-status=failed]").waitFor();

  await designer.press("Convert to an editable flow");
  await designer.see("onboarding.yaml", ".crumbs");
  await designer.select("Decline");
  await designer.fill("Name", "Refuse");
  expect(await designer.save("onboarding.yaml")).toContain("next: Refuse");
});

test("a Broadway flow is drawn as stages, and runs", async () => {
  const designer = await start({ "parcel.flow": await example("broadway/parcel.flow") });
  await designer.open("parcel.flow");
  await designer.run({ kilos: "30", fragile: "true" });
  await expect.poll(async () => (await designer.titles(".box.stage[data-status=succeeded]")).length).toBeGreaterThan(2);
});

test("a flow is renamed and deleted", async () => {
  const designer = await start({ "a b%.yaml": "steps: []", "broken.yaml": "steps: [" });
  const { page } = designer;
  await designer.see("Not served");
  await designer.open("a b%.yaml");
  await designer.go("/flows");
  await designer.press("Actions for a b%.yaml");
  await page.getByRole("menuitem", { name: "Rename" }).click();
  await page.locator("dialog input").fill("broken.yaml");
  await designer.press("Rename");
  await designer.see("already a file", "dialog");
  await page.locator("dialog input").fill("sub/c.yaml");
  await designer.press("Rename");
  await page.getByLabel("Actions for sub/c.yaml").click();
  await page.getByRole("menuitem", { name: "Delete" }).click();
  await designer.press("Delete");
  await expect.poll(() => page.locator(".row-link").allTextContents()).toEqual(["broken.yaml"]);
});

test("with editing off, a flow can be seen and run", async () => {
  const designer = await start({ "flow.yaml": ODD.replace("1s", "1"), "weir.yaml": "server: {editing: false}" });
  await designer.open("flow.yaml");
  await designer.select("first");
  await designer.page.keyboard.press("Delete");
  await designer.run("{}");
  await designer.box("first", "[data-status=succeeded]").waitFor();
  expect(await designer.page.locator(".palette, .opening, [contenteditable=true]").count()).toBe(0);
});

test("the link on a terminal signs in, and leaves no token in the address", async () => {
  const designer = await visitor(await serve({}, true));
  await designer.page.goto(designer.server.link);
  await designer.see("There are no flows yet");
  expect(designer.page.url()).toBe(`${designer.server.url}/designer/#/flows`);
});

test("the link in a log has no token, so the page asks for it", async () => {
  const designer = await visitor(await serve());
  await designer.page.goto(designer.server.link);
  for (const [token, outcome] of [
    ["wrong", "does not accept"],
    [TOKEN, "There are no flows yet"],
  ]) {
    await designer.page.getByLabel("Token").fill(token);
    await designer.press("Sign in");
    await designer.see(outcome);
  }
});

test("another site can neither frame the page nor use the API", async () => {
  const { page, server } = await start({ "flow.yaml": "steps: []" });
  const site = createServer((_, response) =>
    response.setHeader("Content-Type", "text/html").end(`<iframe src="${server.url}/designer/"></iframe>`),
  );
  await once(site.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void site.close());
  await page.goto(`http://127.0.0.1:${site.address().port}`);
  expect(page.frames()[1].url()).toMatch(/^chrome-error:/);
  await page.evaluate(
    (url) =>
      fetch(url, { method: "POST", mode: "no-cors", credentials: "include" }).then(
        () => {},
        () => {},
      ),
    `${server.url}/api/v1/flows/flow/runs`,
  );
  expect((await server.api("GET", "runs")).runs).toEqual([]);
});
