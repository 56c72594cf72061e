import { CircleAlert, CircleCheck, TriangleAlert } from "lucide-react";
import { counted } from "../flow/describe";
import { Prose } from "../ui/Prose";
import { type Finding, useWorkspace } from "./store";

export function messageOf({ message, hint }: Pick<Finding, "message" | "hint">): string {
  return hint ? `${message}: ${hint}` : message;
}

export function SeverityIcon({ severity }: Pick<Finding, "severity">) {
  const Icon = severity === "error" ? CircleAlert : TriangleAlert;
  return <Icon className={severity} role="img" aria-hidden={false} aria-label={severity} />;
}

/** How many errors there are or, if none, how many warnings. */
export function Health({ errors, warnings }: { errors: number; warnings: number }) {
  const [tone, Icon, text] =
    errors > 0
      ? (["error", CircleAlert, counted(errors, "error")] as const)
      : warnings > 0
        ? (["warning", TriangleAlert, counted(warnings, "warning")] as const)
        : (["sound", CircleCheck, "No problems"] as const);
  return (
    <span className="health">
      <Icon className={tone} />
      {text}
    </span>
  );
}

export function countFindings(findings: Pick<Finding, "severity">[]) {
  const errors = findings.filter(({ severity }) => severity === "error").length;
  return { errors, warnings: findings.length - errors };
}

export function Problems({ onShowInCode }: { onShowInCode(): void }) {
  const findings = useWorkspace((workspace) => workspace.findings);
  if (findings.length === 0) return <p className="hint padded">The engine finds nothing wrong with this flow.</p>;

  function show({ part, start, end }: Finding) {
    useWorkspace.setState({ pointedAt: { start, end }, ...(part && { selected: part }) });
    if (!part) onShowInCode();
  }

  return (
    <div className="rows">
      {findings.map((finding) => (
        <button key={`${finding.start} ${finding.message}`} type="button" className="row" onClick={() => show(finding)}>
          <SeverityIcon severity={finding.severity} />
          <span className="grow">
            <Prose text={messageOf(finding)} />
          </span>
          <span className="muted">
            {finding.code} · line {finding.line}
          </span>
        </button>
      ))}
    </div>
  );
}
