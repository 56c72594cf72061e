// A real `weir serve`, on loopback, with a project of its own.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdir, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { createInterface } from "node:readline";

export const REPOSITORY = resolve(import.meta.dirname, "../..");
export const WEIR = resolve(REPOSITORY, process.env.CARGO_TARGET_DIR ?? "target", "debug/weir");
export const TOKEN = "open/sesame+1";

export type Files = Record<string, string>;

export function example(name: string): Promise<string> {
  return readFile(join(REPOSITORY, "examples", name), "utf8");
}

/** With `isOnTerminal` it prints what a person would see. */
export async function serve(files: Files = {}, isOnTerminal = false) {
  const folder = await mkdtemp(join(tmpdir(), "weir-designer-"));
  const write = async (name: string, text: string) => {
    await mkdir(dirname(join(folder, name)), { recursive: true });
    await writeFile(join(folder, name), text);
  };
  for (const [name, text] of Object.entries(files)) await write(name, text);

  const command = [WEIR, "serve", "--listen", "127.0.0.1:0"];
  const [program, ...rest] = isOnTerminal ? ["script", "-qc", `exec '${command.join("' '")}'`, "/dev/null"] : command;
  const child = spawn(program, rest, {
    cwd: folder,
    env: { ...process.env, WEIR_TOKEN: TOKEN },
    stdio: ["pipe", "pipe", "ignore"],
  });
  const exited = once(child, "exit");
  let link = "";
  for await (const line of createInterface(child.stdout)) {
    link = line.match(/^The designer is at (\S+)/)?.[1] ?? "";
    if (link) break;
  }
  const url = new URL(link).origin;

  return {
    url,
    link,
    write,
    read: (name: string) => readFile(join(folder, name), "utf8"),
    async api(method: string, path: string, body?: string) {
      const response = await fetch(`${url}/api/v1/${path}`, {
        method,
        body,
        headers: { Authorization: `Bearer ${TOKEN}` },
      });
      return response.json();
    },
    async stop() {
      child.kill(isOnTerminal ? "SIGTERM" : "SIGKILL");
      await exited;
      await rm(folder, { recursive: true, force: true });
    },
  };
}

export type Server = Awaited<ReturnType<typeof serve>>;
