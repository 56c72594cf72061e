// Choosing what to add at one place.

import { add, type Target } from "../actions/parts";
import type { Offer } from "../flow/palette";
import { closeDialog, Dialog, showDialog } from "../ui/Dialog";
import { Offers, useOffers } from "./Offers";
import { apply } from "./store";

const EXPRESSION: Offer = {
  kind: "step",
  group: "Data",
  title: "Expression",
  stem: "condition",
  type: "branch",
  summary: "A test such as `total > 100`.",
  value: "",
};

/** These have an output that a stage can test. */
const CONDITIONS = ["invoke", "script", "map"];

export function pickFor(target: Target): void {
  showDialog(<Picker target={target} />);
}

function Picker({ target }: { target: Target }) {
  const all = useOffers();
  const [states, steps] = [all.filter(({ kind }) => kind === "state"), all.filter(({ kind }) => kind === "step")];
  const [title, offers] =
    target.kind === "condition"
      ? ["Add a stage condition", [EXPRESSION, ...steps.filter(({ type }) => CONDITIONS.includes(type))]]
      : target.kind === "states"
        ? ["Add a state", [...states, ...steps]]
        : ["Add a step", steps];

  function choose(offer: Offer) {
    closeDialog();
    apply((draft) => add(draft, target, offer));
  }

  return (
    <Dialog title={title} className="picker">
      <Offers offers={offers} label="Search" isDetailed onChoose={choose} />
    </Dialog>
  );
}
