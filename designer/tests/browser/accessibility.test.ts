import axe from "axe-core";
import { expect, test } from "vitest";
import { start, useBrowser } from "./designer";
import { project, tour } from "./screens";

useBrowser();

/** A folder to keep a picture of each screen in. */
const PICTURES = process.env.WEIR_SCREENSHOTS;

test.for([
  ["light", 1280, 800],
  ["dark", 1920, 1080],
  ...(PICTURES
    ? [
        ["dark", 1280, 800],
        ["light", 1920, 1080],
      ]
    : []),
] as const)(
  "axe finds no serious fault on any screen, %s and %i wide",
  { timeout: 360_000 },
  async ([colorScheme, width, height]) => {
    const designer = await start(await project(), { colorScheme, viewport: { width, height } });
    const { page } = designer;
    await page.evaluate(axe.source);
    const faults: string[] = [];
    await tour(designer, async (screen) => {
      if (PICTURES) await page.screenshot({ path: `${PICTURES}/${screen}-${colorScheme}-${width}.png` });
      const { violations } = await page.evaluate<axe.AxeResults>("axe.run({resultTypes: ['violations']})");
      const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
      faults.push(...serious.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${screen}: ${id}: ${html}`)));
    });
    expect(faults).toEqual([]);
  },
);
