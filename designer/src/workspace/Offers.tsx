import { Search } from "lucide-react";
import { type KeyboardEvent, type PointerEvent, useMemo, useState } from "react";
import { useCatalog, useFlows } from "../api/queries";
import { type Offer, offersOf, search } from "../flow/palette";
import { Glyph } from "../ui/Glyph";
import { Prose } from "../ui/Prose";

export function useOffers(): Offer[] {
  const [catalog, flows] = [useCatalog(), useFlows()];
  return useMemo(() => offersOf(catalog, flows), [catalog, flows]);
}

interface Props {
  offers: Offer[];
  label: string;
  isDetailed?: boolean;
  onChoose(offer: Offer): void;
  onGrab?(event: PointerEvent, offer: Offer): void;
}

/** A list to search in. Enter takes the best match, and the arrows go through the others. */
export function Offers({ offers, label, isDetailed, onChoose, onGrab }: Props) {
  const [query, setQuery] = useState("");
  const found = search(offers, query);
  const groups = Map.groupBy(found, ({ group }) => (query.trim() ? "Matches" : group));

  function navigate(event: KeyboardEvent<HTMLElement>) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.key === "Enter" && event.target instanceof HTMLInputElement && found[0]) {
      event.preventDefault();
      onChoose(found[0]);
    }
    if (!step) return;
    event.preventDefault();
    event.stopPropagation();
    const stops = [...(event.currentTarget.closest(".offers")?.querySelectorAll<HTMLElement>("input, button") ?? [])];
    stops[stops.indexOf(event.currentTarget) + step]?.focus();
  }

  return (
    <div className="offers">
      <label className="search">
        <Search />
        <input
          aria-label={label}
          placeholder={label}
          value={query}
          onChange={(event) => setQuery(event.target.value)}
          onKeyDown={navigate}
        />
      </label>
      <div className="offer-groups">
        {[...groups].map(([group, members]) => (
          <section key={group}>
            <h3>{group}</h3>
            {members.map((offer) => (
              <button
                key={`${offer.group} ${offer.service ?? offer.title}`}
                type="button"
                className="offer"
                title={isDetailed ? undefined : offer.summary.replaceAll("`", "")}
                onClick={() => onChoose(offer)}
                onKeyDown={navigate}
                onPointerDown={(event) => onGrab?.(event, offer)}
              >
                <Glyph type={offer.type} service={offer.service} />
                <span className="offer-title">
                  {offer.title}
                  {query.trim() && <small> {offer.group}</small>}
                </span>
                {isDetailed && (
                  <small className="offer-summary">
                    <Prose text={offer.summary} />
                  </small>
                )}
              </button>
            ))}
          </section>
        ))}
        {found.length === 0 && <p className="hint">No step, service or flow has these words.</p>}
      </div>
    </div>
  );
}
