interface Props<T> {
  label: string;
  tabs: readonly T[];
  current: NoInfer<T> | undefined;
  onChange(tab: NoInfer<T>): void;
  form?: "lines" | "segments";
}

export function Tabs<const T extends string>({ label, tabs, current, onChange, form = "lines" }: Props<T>) {
  return (
    <div className={`tabs ${form}`} role="tablist" aria-label={label}>
      {tabs.map((tab) => (
        <button key={tab} type="button" role="tab" aria-selected={tab === current} onClick={() => onChange(tab)}>
          {tab}
        </button>
      ))}
    </div>
  );
}
