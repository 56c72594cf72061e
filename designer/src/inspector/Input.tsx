// A field of the panel. It commits on Enter and when it is left, and previews an expression meanwhile.

import { acceptCompletion, autocompletion, type CompletionSource } from "@codemirror/autocomplete";
import { insertNewline } from "@codemirror/commands";
import { javascript } from "@codemirror/lang-javascript";
import { Prec } from "@codemirror/state";
import { EditorView, placeholder as hintInside, keymap } from "@codemirror/view";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useRef, useState } from "react";
import { api } from "../api/client";
import { callees, completeExpression, completeTemplate, offer } from "../code/completion";
import { Editor } from "../code/Editor";
import { basics } from "../code/JsonInput";
import { sampleFor } from "../run/sample";
import { Prose } from "../ui/Prose";
import { isEditable, selectedPart, useWorkspace } from "../workspace/store";

export type Language = "text" | "prose" | "template" | "expression" | "script" | "service";

const COMPLETIONS: Partial<Record<Language, CompletionSource>> = {
  template: completeTemplate,
  expression: completeExpression,
  service: (context) => offer(context, /.*/, callees()),
};

interface Props {
  label: string;
  text: string;
  language: Language;
  placeholder?: string | undefined;
  onCommit(text: string): unknown;
}

export function Input({ label, text, language, placeholder = "", onCommit }: Props) {
  const [typed, setTyped] = useState<string>();
  const [hasFocus, setFocus] = useState(false);
  const latest = useRef({ text, onCommit });
  latest.current = { text, onCommit };

  function commit(view: EditorView): boolean {
    const written = view.state.doc.toString();
    if (written !== latest.current.text) latest.current.onCommit(written);
    setTyped(undefined);
    return true;
  }

  function setUp() {
    const completion = COMPLETIONS[language];
    const keys = [
      { key: "Tab", run: acceptCompletion },
      { key: "Enter", run: commit, shift: insertNewline },
    ];
    return [
      language === "script" ? [javascript(), autocompletion()] : Prec.high(keymap.of(keys)),
      completion ? autocompletion({ override: [completion] }) : [],
      basics(),
      hintInside(placeholder),
      EditorView.editable.of(isEditable(useWorkspace.getState())),
      EditorView.domEventObservers({
        focus: () => setFocus(true),
        blur(_, view) {
          setFocus(false);
          commit(view);
        },
      }),
    ];
  }

  const shown = typed ?? text;
  const isComputed = language === "expression" ? shown !== "" : language === "template" && shown.includes("${");
  return (
    <div className="input-holder">
      <Editor label={label} className={`input ${language}`} text={shown} setUp={setUp} onChange={setTyped} />
      {hasFocus && isComputed && <Preview text={shown} isTemplate={language === "template"} />}
    </div>
  );
}

function Preview({ text, isTemplate }: { text: string; isTemplate: boolean }) {
  const part = useWorkspace(selectedPart);
  const { data } = useQuery({
    queryKey: ["preview", part?.id, text],
    placeholderData: keepPreviousData,
    gcTime: 0,
    async queryFn() {
      const sample = part && (await sampleFor(part));
      return sample ? api.preview({ ...sample, text, template: isTemplate }) : null;
    },
  });
  if (data === undefined) return null;
  if (data === null) return <output className="preview muted">Run the flow once to see values here.</output>;
  return (
    <output className={data.error ? "preview error" : "preview mono"}>
      {data.error ? <Prose text={data.error} /> : `= ${JSON.stringify(data.value)}`}
    </output>
  );
}
