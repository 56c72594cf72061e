import { add, targetBeside } from "../actions/parts";
import { dragToOpening } from "../canvas/drag";
import type { Offer } from "../flow/palette";
import { Offers, useOffers } from "./Offers";
import { apply, selectedPart, useWorkspace } from "./store";

function addBesideSelection(offer: Offer): void {
  const part = selectedPart(useWorkspace.getState());
  if (part) apply((draft) => add(draft, targetBeside(part, offer.kind), offer));
}

export function Palette() {
  return (
    <aside className="palette" aria-label="Palette">
      <Offers
        offers={useOffers()}
        label="Search steps"
        onChoose={addBesideSelection}
        onGrab={(event, offer) => dragToOpening(event, offer, (target) => apply((draft) => add(draft, target, offer)))}
      />
    </aside>
  );
}
