import { expect, test } from "vitest";
import { example } from "../server";
import { editing, start, useBrowser } from "./designer";

useBrowser();

test("the onboarding Branch is built by hand, and takes each of its ways", async () => {
  const designer = await start({});
  const { page } = designer;
  await designer.press("New flow");
  await page.getByLabel("Name").fill("Onboarding");
  await designer.press("Create");

  await designer.drag(designer.offer("Branch state"), page.getByRole("button", { name: "Add a step" }));
  await designer.fill("Name", "Approve or Reject");
  for (const [offer, name] of [
    ["Success state", "Approved"],
    ["Failure state", "Rejected"],
    ["Task state", "Review"],
  ]) {
    await designer.drag(designer.offer(offer), page.getByRole("button", { name: "Add a state" }));
    await designer.fill("Name", name);
  }
  await designer.select("Approve or Reject");
  for (const [number, outcome, state] of [
    [1, "success", "Approved"],
    [2, "failure", "Rejected"],
  ]) {
    await designer.press("Add Condition");
    await designer.fill(`Condition ${number}`, `$.verification == '${outcome}'`);
    await designer.field(`Go To ${number}`).selectOption(String(state));
  }
  await designer.drag(designer.box("Approve or Reject").locator(".port"), designer.box("Review"));
  await designer.fill("Input path", "$.employee");
  await designer.fill("Output path", "$.name");

  expect(await designer.save("Onboarding.yaml")).toMatchInlineSnapshot(`
    "name: Onboarding

    steps:
      - type: states
        states:
          Approve or Reject:
            branches:
              - {condition: $.verification == 'success', next: Approved}
              - {condition: $.verification == 'failure', next: Rejected}
            next: Review
            inputPath: $.employee
            outputPath: $.name
          Approved: {}
          Rejected:
            steps:
              - type: throw
                code: failure
          Review: {}
    "
  `);
  for (const [verification, status, state] of [
    ["success", "Succeeded", "Approved"],
    ["failure", "Failed", "Rejected"],
    ["", "Succeeded", "Review"],
  ]) {
    await designer.run(JSON.stringify({ employee: { name: "Asha", verification } }), status);
    await expect
      .poll(() =>
        page
          .locator(".edge[data-fate=taken][data-ends]")
          .evaluateAll((edges) => edges.map((edge) => edge.dataset.ends)),
      )
      .toEqual([`Approve or Reject → ${state}`]);
  }
  await designer.see('"Asha"', ".dock");
});

test("steps are dragged, copied and deleted, and every edit can be undone", async () => {
  const original =
    "steps:\n  - {name: a, type: map}\n  # of b\n  - {name: b, type: map}\n  - name: each\n    type: loop\n    in: []\n    item: i\n    steps: []\n";
  const designer = await editing(original, { permissions: ["clipboard-read", "clipboard-write"] });
  const { page } = designer;
  await designer.drag(
    designer.box("b").locator(".box-face"),
    page.getByRole("button", { name: "Add a step", exact: true }),
  );
  expect(await designer.save()).toContain("    steps:\n      # of b\n      - {name: b, type: map}\n");

  await designer.select("a");
  for (const key of ["Alt+ArrowDown", "Control+c", "ArrowUp", "Control+v", "Control+d"]) await page.keyboard.press(key);
  await expect.poll(() => designer.titles(".box.step")).toEqual(["each", "b", "a", "a2", "a"]);
  await page.keyboard.press("Delete");
  await designer.act("each", "Fold");
  await expect.poll(() => designer.titles(".box.step")).toEqual(["each", "a"]);

  for (let edits = 5; edits > 0; edits--) await page.keyboard.press("Control+z");
  expect(await designer.save()).toBe(original);
  await page.keyboard.press("Control+Shift+z");
  expect(await designer.save()).toContain("      # of b\n");
});

test("links and wires are drawn from port to box", async () => {
  const designer = await editing(
    "steps:\n  - type: parallel\n    steps: [{name: a, type: map}, {type: wait, for: 1}]\n  - type: stream\n    components:\n      one: {type: emit}\n      two: {type: map}\n",
  );
  await designer.drag(designer.box("a").locator(".port"), designer.box("Wait"));
  await designer.fill("Condition", "go");
  await designer.drag(designer.box("one").locator(".port.errorWire"), designer.box("two"));
  await designer.fill("Name", "rejects");
  const text = await designer.save();
  expect(text).toContain("    links:\n      - {from: a, to: wait, condition: go}\n");
  expect(text).toContain("one.error -> rejects");
});

test("the text and the diagram keep in step, with the engine's findings on both", async () => {
  const designer = await editing(
    "steps:\n  - name: größe\n    type: invoke\n    service: system.math:Add\n    input: {num1: 1, num2: 2}\n",
  );
  const { page } = designer;
  await designer.tab("Split");
  await page.getByLabel("Source").click();
  await page.keyboard.press("Control+End");
  await page.keyboard.insertText("  - {name: late, type: map, retyr: 3}");
  await designer.box("late", "[data-finding=error]").waitFor();
  await expect.poll(() => page.locator(".cm-lintRange-error").allTextContents()).toEqual(["retyr"]);
  await designer.press("1 error");
  await designer.see("did you mean", ".dock");
  await page.locator(".toolbar").getByRole("button", { name: "Run" }).click();
  await designer.see("cannot run", ".toast");
});

test("a field completes names, and previews its value on the last run's data", async () => {
  const designer = await editing(await example("carrier.yaml"));
  await designer.run({ country: "de", kg: "1.50" });
  await designer.press("Close the run");
  await designer.select("print");
  await designer.fill("New name in Set", "weight");
  await designer.field("weight").pressSequentially("$" + "{kg * 3} to $" + "{uppe");
  await designer.see("upper", ".cm-tooltip-autocomplete");
  await designer.field("weight").pressSequentially("r(countr");
  await designer.see("country", ".cm-tooltip-autocomplete");
  await designer.field("weight").pressSequentially("y)}");
  await designer.see(/= "4.50? to DE"/, ".preview");
});
