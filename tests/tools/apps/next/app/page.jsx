import { leaveNote, takePlot } from "./actions";
import Panels from "./Panels";

const IDLE = ["Wa", "ter"].join("");

export default function Page() {
  return (
    <>
      <h1>Plots</h1>
      <p>We look after sixty plots by the river, lend tools and hold a seed swap every spring.</p>
      <Panels />
      <form action={takePlot}>
        <button id="take">Take plot 7</button>
      </form>
      <form action={leaveNote}>
        <label>
          Note <input name="note" />
        </label>
        <button>Send</button>
      </form>
      <p>
        <button type="button">{IDLE}</button>
      </p>
    </>
  );
}
