// The designer in a real Chromium, and what a person does in it.

import { execFileSync } from "node:child_process";
import { type Browser, type BrowserContextOptions, chromium, type Locator, type Page } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import { type Files, type Server, serve, TOKEN } from "../server";

let browser: Browser;

export function launch(): Promise<Browser> {
  const executablePath = execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

export function useBrowser(): void {
  beforeAll(async () => {
    browser = await launch();
  });
  afterAll(() => browser.close());
}

/** A page that has not signed in. The test fails if the page throws, or asks any other host for anything. */
export async function visitor(server: Server, options: BrowserContextOptions = {}): Promise<Designer> {
  const context = await browser.newContext({ viewport: { width: 1600, height: 1000 }, ...options });
  const page = await context.newPage();
  const faults: string[] = [];
  page.setDefaultTimeout(15_000);
  page.on("pageerror", (error) => faults.push(String(error.stack)));
  page.on("request", (request) => new URL(request.url()).hostname === "127.0.0.1" || faults.push(request.url()));
  onTestFinished(async () => {
    await context.close();
    await server.stop();
    expect(faults).toEqual([]);
  });
  return new Designer(page, server);
}

export async function start(files: Files, options?: BrowserContextOptions): Promise<Designer> {
  const designer = await visitor(await serve(files), options);
  await designer.signIn();
  return designer;
}

/** With `flow.yaml` open. */
export async function editing(text: string, options?: BrowserContextOptions): Promise<Designer> {
  const designer = await start({ "flow.yaml": text }, options);
  await designer.open("flow.yaml");
  return designer;
}

export class Designer {
  readonly page: Page;
  readonly server: Server;

  constructor(page: Page, server: Server) {
    this.page = page;
    this.server = server;
  }

  async signIn() {
    await this.page.goto(`${this.server.url}/designer/#token=${encodeURIComponent(TOKEN)}`);
    await this.page.getByRole("heading", { name: "Flows", exact: true }).waitFor();
  }

  go(address: string) {
    return this.page.goto(`${this.server.url}/designer/#${address}`);
  }

  async open(file: string) {
    await this.go(`/flows/${encodeURIComponent(encodeURIComponent(file))}`);
    await this.page.locator(".crumbs").getByText(file, { exact: true }).waitFor();
  }

  /** In the dialog, if one is open. */
  async press(name: string) {
    const scope = (await this.page.locator("dialog").count()) > 0 ? this.page.locator("dialog") : this.page;
    await scope.getByRole("button", { name, exact: true }).last().click();
  }

  tab(name: string) {
    return this.page.getByRole("tab", { name, exact: true }).click();
  }

  see(text: string | RegExp, within = "body") {
    return this.page.locator(within).getByText(text).first().waitFor();
  }

  box(title: string, state = ""): Locator {
    return this.page.locator(`.box[data-title="${title}"]${state}`);
  }

  titles(selector: string): Promise<string[]> {
    return this.page.locator(selector).evaluateAll((boxes) => boxes.map((box) => box.dataset.title));
  }

  async select(title: string) {
    await this.press("Fit to the screen");
    await this.box(title).locator(".box-face").click();
  }

  async menu(title: string): Promise<Locator> {
    await this.press("Fit to the screen");
    await this.box(title).locator(".box-face").click({ button: "right" });
    return this.page.getByRole("menu");
  }

  async act(title: string, action: string) {
    await (await this.menu(title)).getByRole("menuitem", { name: action, exact: true }).click();
  }

  /** From the dialog that offers steps. */
  async pick(offer: string) {
    await this.page.locator("dialog input").fill(offer);
    await this.page.keyboard.press("Enter");
  }

  field(label: string): Locator {
    return this.page.locator(".inspector").getByLabel(label, { exact: true });
  }

  async fill(label: string, text: string) {
    await this.field(label).fill(text);
    await this.field(label).blur();
  }

  async drag(from: Locator, to: Locator) {
    await from.hover();
    await this.page.mouse.down();
    const { x, y, width, height } = await to.boundingBox();
    await this.page.mouse.move(x + width / 2, y + height / 2, { steps: 4 });
    await this.page.mouse.up();
  }

  offer(title: string): Locator {
    return this.page.locator(".palette").getByRole("button", { name: title, exact: true });
  }

  async save(file = "flow.yaml"): Promise<string> {
    await this.page.keyboard.press("Control+s");
    await this.see("Saved", ".tools");
    return this.server.read(file);
  }

  /** `input` is the fields of the form, or JSON. Waits for the run to have `status`. */
  async run(input: Record<string, string> | string, status = "Succeeded", verb = "Run") {
    await this.page.locator(".toolbar").getByRole("button", { name: "Run" }).click();
    const dialog = this.page.locator("dialog");
    await dialog.waitFor();
    if (typeof input === "string") await dialog.getByLabel("Input as JSON").fill(input);
    else for (const [name, text] of Object.entries(input)) await dialog.getByLabel(name).fill(text);
    const before = this.page.url();
    await this.press(verb);
    await this.page.waitForURL((url) => url.href !== before);
    await this.see(this.page.url().slice(-8), ".run-controls");
    await this.see(status, ".run-controls > .status");
  }
}
