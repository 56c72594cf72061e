import {
  ArrowLeftRight,
  Box,
  Braces,
  Cable,
  Calculator,
  CircleCheck,
  CircleDot,
  CodeXml,
  Columns3,
  Database,
  FileText,
  Globe,
  Hourglass,
  Inbox,
  Link2,
  ListOrdered,
  LogOut,
  type LucideIcon,
  Mail,
  Network,
  OctagonAlert,
  Play,
  Plug,
  Radio,
  RefreshCw,
  Repeat,
  Reply,
  ScrollText,
  Send,
  ShieldCheck,
  Shuffle,
  Split,
  TrafficCone,
  Type,
  Undo2,
  Variable,
  Waves,
  Workflow,
} from "lucide-react";

type Look = [LucideIcon, hue: string];

const TYPES: Record<string, Look> = {
  flow: [Play, "teal"],
  invoke: [Plug, "blue"],
  map: [ArrowLeftRight, "violet"],
  script: [CodeXml, "violet"],
  branch: [Split, "amber"],
  loop: [Repeat, "amber"],
  repeat: [RefreshCw, "amber"],
  sequence: [ListOrdered, "slate"],
  scope: [Variable, "slate"],
  exit: [LogOut, "rose"],
  try: [ShieldCheck, "rose"],
  throw: [OctagonAlert, "rose"],
  compensate: [Undo2, "rose"],
  transaction: [Database, "rose"],
  wait: [Hourglass, "green"],
  receive: [Inbox, "green"],
  pick: [Radio, "green"],
  reply: [Reply, "green"],
  success: [CircleCheck, "green"],
  states: [Network, "teal"],
  state: [CircleDot, "teal"],
  parallel: [Shuffle, "teal"],
  link: [Link2, "teal"],
  stages: [Columns3, "teal"],
  stage: [Columns3, "slate"],
  stream: [Waves, "teal"],
  wire: [Cable, "teal"],
  emit: [Send, "blue"],
  control: [TrafficCone, "amber"],
};

const AREAS: Record<string, LucideIcon> = {
  "system.http": Globe,
  "system.file": FileText,
  "system.mail": Mail,
  "system.nats": Radio,
  "system.sql": Database,
  "system.state": Database,
  "system.math": Calculator,
  "system.string": Type,
  "system.json": Braces,
  "system.utils": ScrollText,
};

/** The icon of a type of step, on its colour. */
export function Glyph({ type, service }: { type: string; service?: string | undefined }) {
  const [own, hue] = TYPES[type] ?? [Box, "slate"];
  const Icon = !service ? own : service.startsWith("system.") ? (AREAS[service.split(":")[0] ?? ""] ?? own) : Workflow;
  return (
    <span className={`glyph ${hue}`}>
      <Icon />
    </span>
  );
}
