import { expect, test } from "vitest";
import { STREAM } from "../flows";
import { example } from "../server";
import { editing, start, useBrowser } from "./designer";

useBrowser();

test("a stream's counters move until its Control fires", async () => {
  const gated = STREAM.replace("{type: wait, for: 40ms}", "{type: receive, condition: n == 20, signal: go}");
  const designer = await editing(gated);
  await designer.select("drained");
  expect(await designer.titles("[data-watched]")).toEqual(["numbers", "slow"]);

  await designer.run("{}", "Waiting");
  const counter = (component: string, name: string) =>
    designer.box(component).locator(`[data-counter=${name}] b`).textContent();
  await expect.poll(() => counter("check", "errors")).toBe("1");
  expect(await counter("drained", "out")).toBe("0");
  await designer.press("Signal");
  await designer.press("Send");
  await designer.box("drained").getByText("fired").waitFor();
  await expect.poll(() => Promise.all([counter("slow", "in"), counter("report", "in")])).toEqual(["40", "1"]);
});

test("a failed run is mended, and goes on from the step that failed", async () => {
  const designer = await start({
    "flow.yaml": `steps:\n  - {name: once, type: map, set: {id: "\${uuid()}"}}\n  - {name: share, type: map, retry: {count: 2}, set: {each: "\${10 / people}"}}\n`,
  });
  const { page, server } = designer;
  await server.api("POST", "flows/flow/runs?wait=true", '{"people": 4}');
  const { id } = await server.api("POST", "flows/flow/runs?wait=true", '{"people": 0}');
  await page.getByRole("link", { name: "Runs", exact: true }).click();
  await page.getByLabel("Status").selectOption("failed");
  await expect.poll(() => page.locator("tbody tr").count()).toBe(1);
  await page.locator(".row-link").click();
  await designer.box("share", "[data-status=failed][data-selected]").getByText("2 retries").waitFor();

  await page.getByRole("link", { name: "Edit the flow" }).click();
  await designer.fill("each", `\${10 / max([people, 1])}`);
  await designer.press("Save and retry");
  await designer.see("Succeeded", ".run-controls");
  const { steps } = await server.api("GET", `runs/${id}/steps`);
  expect(steps.map(({ name, status }) => `${name} ${status}`)).toEqual([
    "once succeeded",
    "share failed",
    "share succeeded",
  ]);
});

test("a run pauses at a breakpoint, steps, and is cancelled", async () => {
  const designer = await editing(
    "steps:\n  - {name: a, type: map, set: {n: 1}}\n  - {name: b, type: map, set: {n: 22}}\n  - {name: c, type: map}\n  - {name: d, type: wait, for: 1h}\n",
  );
  await designer.act("b", "Add breakpoint");
  await designer.run("{}", "Paused");
  await designer.box("b", "[data-status=paused]").waitFor();
  await designer.press("Step");
  await designer.box("c", "[data-status=paused]").waitFor();
  await designer.see("22", ".dock .json");
  await designer.press("Continue");
  await designer.box("d", "[data-status=waiting]").waitFor();
  await designer.press("Cancel run");
  await designer.box("d", "[data-status=cancelled]").waitFor();
});

test("skipped steps and dead links show", async () => {
  const designer = await editing(await example("paths.yaml"));
  await designer.run({ stock: "local", express: "false" });
  await expect.poll(() => designer.titles("[data-status=skipped]")).toEqual(["forward", "courier"]);
  const dead = await designer.page
    .locator(".edge[data-fate=dead]")
    .evaluateAll((edges) => edges.map((edge) => edge.dataset.ends));
  expect(dead).toEqual(["fromSupplier → forward", "pack → courier"]);
});

test("run data keeps every digit, and markup in it stays text", async () => {
  const markup = "<img src=x onerror=alert(1)>";
  const numbers = ["9007199254740993001", "123456789012345678901234567890", "7.69"];
  const designer = await editing("steps: [{name: keep, type: map}]\n");
  await designer.run(`{"numbers": [${numbers}], "note": "${markup}"}`);
  await designer.select("keep");
  await designer.page.locator(".inspector").getByRole("tab", { name: "Run" }).click();
  for (const place of [".dock", ".inspector"]) for (const text of [...numbers, markup]) await designer.see(text, place);
  expect(await designer.page.locator("main img").count()).toBe(0);
});

test("a long flow, a long run and a long stream open with only a part of them on the page", async () => {
  const many = Array.from(
    { length: 500 },
    (_, index) => `  - name: s${index}\n    type: map\n    set: {n: ${index}}\n`,
  );
  const designer = await start({
    "long.yaml": `steps:\n${many.join("")}`,
    "busy.yaml": "steps: [{type: repeat, count: 100000, steps: [{name: pass, type: map}]}]",
    "rows.yaml": `steps: [{type: stream, components: {rows: {type: repeat, count: 100000, steps: [{type: emit}]}, sink: {type: map}}, wires: [rows -> sink]}]`,
  });
  const { page, server } = designer;
  const elements = () => page.locator("*").count();
  await designer.open("long.yaml");
  await designer.drag(designer.box("s0").locator(".box-face"), page.getByLabel("Add a step here").nth(3));
  await expect.poll(async () => (await designer.titles(".box.step")).slice(0, 4)).toEqual(["s1", "s2", "s0", "s3"]);
  expect(await elements()).toBeLessThan(3000);

  await designer.go(`/run/${(await server.api("POST", "flows/busy/runs?wait=true")).id}`);
  await designer.tab("Steps");
  await designer.see("of 100,001 steps");
  await designer.press("Last page");
  await designer.see("repeat", ".history");
  expect(await elements()).toBeLessThan(3000);

  const { id } = await server.api("POST", "flows/rows/runs?wait=true");
  await designer.go(`/run/${id}`);
  await designer.box("sink").getByText("100K").first().waitFor();
  expect((await server.api("GET", `runs/${id}/steps`)).steps).toHaveLength(1);
});
