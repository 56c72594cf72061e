// CodeMirror, showing a text that somebody else owns.

import { defaultKeymap } from "@codemirror/commands";
import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { Annotation, EditorState, type Extension } from "@codemirror/state";
import { EditorView, tooltips } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { type Ref, useEffectEvent, useImperativeHandle, useLayoutEffect, useRef, useState } from "react";

const colours = HighlightStyle.define([
  { tag: tags.comment, class: "token-comment" },
  { tag: [tags.propertyName, tags.tagName, tags.attributeName], class: "token-key" },
  { tag: [tags.string, tags.attributeValue], class: "token-string" },
  { tag: [tags.number, tags.bool, tags.null, tags.keyword, tags.labelName], class: "token-literal" },
  { tag: [tags.punctuation, tags.operator], class: "token-mark" },
]);

/** Mod-Enter is left to the page, where it runs the flow or submits the form. */
export const editingKeys = defaultKeymap.filter(({ key }) => key !== "Mod-Enter");

const fromOutside = Annotation.define<true>();

/** The one change that makes `next` of `old`, so that the cursor and the folds elsewhere stay. */
function difference(old: string, next: string) {
  const shorter = Math.min(old.length, next.length);
  let [from, kept] = [0, 0];
  while (from < shorter && old[from] === next[from]) from++;
  while (kept < shorter - from && old.at(-1 - kept) === next.at(-1 - kept)) kept++;
  return { from, to: old.length - kept, insert: next.slice(from, next.length - kept) };
}

interface Props {
  label: string;
  className: string;
  text: string;
  /** Called once, when the editor is made. */
  setUp(): Extension;
  onChange?(text: string): void;
  ref?: Ref<EditorView | undefined>;
}

export function Editor({ label, className, text, setUp, onChange, ref }: Props) {
  const holder = useRef<HTMLDivElement>(null);
  const [view, setView] = useState<EditorView>();
  useImperativeHandle(ref, () => view, [view]);

  const report = useEffectEvent((changed: string) => onChange?.(changed));
  const makeState = useEffectEvent(() =>
    EditorState.create({
      doc: text,
      extensions: [
        setUp(),
        // A file with mixed line ends keeps its carriage returns.
        EditorState.lineSeparator.of("\n"),
        EditorView.clipboardInputFilter.of((pasted) => pasted.replaceAll("\r\n", "\n")),
        syntaxHighlighting(colours),
        tooltips({ position: "fixed" }),
        EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
        EditorView.updateListener.of(({ docChanged, transactions, state }) => {
          if (docChanged && !transactions.some((change) => change.annotation(fromOutside)))
            report(state.doc.toString());
        }),
      ],
    }),
  );

  useLayoutEffect(() => {
    const made = new EditorView({ state: makeState() });
    holder.current?.append(made.dom);
    setView(made);
    return () => made.destroy();
  }, []);

  useLayoutEffect(() => {
    const shown = view?.state.doc.toString() ?? text;
    if (shown !== text) view?.dispatch({ changes: difference(shown, text), annotations: fromOutside.of(true) });
  }, [view, text]);

  return <div ref={holder} className={`editor ${className}`} />;
}
