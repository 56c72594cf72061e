import { expect, test } from "vitest";
import { type Designer, editing, useBrowser } from "./designer";

useBrowser();

/** The stages as they stand on the screen: a list for each column. */
async function columns({ page }: Designer): Promise<string> {
  const boxes = await page
    .locator(".box.stage")
    .evaluateAll((boxes) => boxes.map((box) => ({ x: box.offsetLeft, name: box.dataset.title })));
  return [...Map.groupBy(boxes, ({ x }) => x).values()]
    .map((level) => level.map(({ name }) => name.replace("Stage ", "")).join(" "))
    .join(" | ");
}

async function plus(designer: Designer) {
  await designer.press("Fit to the screen");
  await designer.press("Add a stage");
}

test("Example 1 is built from an empty flow, and runs in its four orders", async () => {
  const designer = await editing("steps: []\n");
  await designer.offer("Stages").click();
  await plus(designer);
  for (const stage of [2, 3, 4]) await designer.act(`Stage ${stage}`, "Split");
  await plus(designer);
  await designer.act("Stage 6", "Split");
  expect(await columns(designer)).toBe("1 | 2 3 4 5 | 6 7 8 9");

  for (const [index, actor] of [
    "A1",
    "B1-Const",
    "B2",
    "B3",
    "B4-Split",
    "C1",
    "Logger1",
    "Logger2",
    "Count1",
  ].entries()) {
    await designer.act(`Stage ${index + 1}`, "Add a step");
    await designer.pick("Map");
    await designer.fill("Name", actor);
  }
  for (const [stage, name, code] of [
    ["Stage 2", "Cond1", "first"],
    ["Stage 5", "Cond2", "second"],
  ]) {
    await designer.act(stage, "Stage Condition");
    await designer.pick("Script");
    await designer.fill("Name", name);
    await designer.fill("Code", code);
  }
  await designer.act("Stage 3", "Else");
  expect(await designer.titles(".box[data-role=condition]")).toEqual(["Cond1", "Cond2"]);

  for (const [first, second, order] of [
    [true, true, "A1 Cond1 B1-Const B3 Cond2 B4-Split C1 Logger2 Count1"],
    [true, false, "A1 Cond1 B1-Const B3 Cond2 C1 Logger2"],
    [false, true, "A1 Cond1 B3 Cond2 B4-Split Logger2 Count1"],
    [false, false, "A1 Cond1 Cond2 B2 B3 Logger1 Logger2"],
  ]) {
    await designer.run(JSON.stringify({ first, second }));
    await designer.tab("Steps");
    const actors = designer.page.locator(".history[data-status=succeeded]:is([data-type=map], [data-type=script]) b");
    await expect.poll(async () => (await actors.allTextContents()).join(" ")).toBe(order);
  }
});

test("stages split, merge and go by the rules, and a refusal says why", async () => {
  const designer = await editing(
    "steps:\n  - type: stages\n    levels:\n      - - name: Stage 1\n      - - name: Stage 2\n",
  );
  const refusal = async (stage: string, action: string) => {
    const item = (await designer.menu(stage)).locator("[aria-disabled=true]", { hasText: new RegExp(`^${action}`) });
    const reason = await item.locator("small").textContent();
    await designer.page.keyboard.press("Escape");
    return reason;
  };
  const after = async (stage: string, action: string) => {
    await designer.act(stage, action);
    return columns(designer);
  };

  expect(await refusal("Stage 1", "Split")).toContain("root, cannot be split");
  expect(await after("Stage 2", "Split")).toBe("1 | 2 3");
  expect(await refusal("Stage 2", "Merge")).toContain("parent is the root");
  await plus(designer);
  expect(await after("Stage 4", "Split")).toBe("1 | 2 3 | 4 5");
  expect(await refusal("Stage 4", "Merge")).toContain("same parent");
  expect(await after("Stage 4", "Split")).toBe("1 | 2 3 | 4 6 5");
  expect(await after("Stage 6", "Merge")).toBe("1 | 2 3 | 4 5");
  expect(await after("Stage 5", "Insert Before")).toBe("1 | 2 3 | 6 7 | 4 5");
  expect(await after("Stage 1", "Insert After")).toBe("1 | 8 | 2 3 | 6 7 | 4 5");
  await plus(designer);

  await designer.act("Stage 2", "Delete");
  await expect.poll(() => designer.titles("[data-doomed]")).toEqual(["Stage 2", "Stage 6", "Stage 4"]);
  await designer.press("Delete");
  await expect.poll(() => columns(designer)).toBe("1 | 8 | 3 | 7 | 5 | 9");
  await designer.act("Stage 8", "Delete");
  await designer.press("Delete only this stage");
  await expect.poll(() => columns(designer)).toBe("1 | 3 | 7 | 5 | 9");
  await designer.run("{}");
});
