import { history, historyKeymap } from "@codemirror/commands";
import { javascript } from "@codemirror/lang-javascript";
import type { Extension } from "@codemirror/state";
import { EditorView, keymap } from "@codemirror/view";
import { parseExactly } from "../api/json";
import { Editor, editingKeys } from "./Editor";

export function basics(): Extension {
  return [history(), keymap.of([...editingKeys, ...historyKeymap]), EditorView.lineWrapping];
}

export function readJson(text: string, what = "The text"): unknown {
  try {
    return parseExactly(text);
  } catch (error) {
    throw new Error(`${what} is not valid JSON: ${(error as SyntaxError).message}`);
  }
}

export function JsonInput(props: { label: string; text: string; onChange(text: string): void }) {
  return <Editor {...props} className="input tall" setUp={() => [basics(), javascript()]} />;
}
