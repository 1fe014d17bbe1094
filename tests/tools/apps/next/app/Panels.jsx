"use client";
import { useState } from "react";
import { listEvents, listRules, setDay, takePlot } from "./actions";

export default function Panels() {
  const [events, setEvents] = useState();
  const [rules, setRules] = useState();
  const [day, showDay] = useState("Friday");
  const quietly = (action) => () => action().catch(() => {});
  return (
    <>
      <div role="tablist">
        <button role="tab" aria-selected={!events} onClick={() => setEvents()}>
          News
        </button>
        <button role="tab" id="events" aria-selected={!!events} onClick={quietly(() => listEvents().then(setEvents))}>
          Events
        </button>
      </div>
      <div role="tabpanel">{events?.join(", ") ?? "The pond has been cleared."}</div>
      <p>
        <button id="rules" aria-expanded={!!rules} onClick={quietly(() => listRules().then(setRules))}>
          Rules
        </button>
      </p>
      {rules && <p>{rules}</p>}
      <label>
        Watering day
        <select id="day" value={day} onChange={({ target }) => setDay(target.value).then(showDay, () => {})}>
          <option>Friday</option>
          <option>Saturday</option>
        </select>
      </label>
      <p>
        <button id="claim" onClick={quietly(takePlot)}>
          Claim the next plot
        </button>
        <button onClick={() => events.at(0)}>Harvest</button>
      </p>
    </>
  );
}
