import { useState } from "react";
import Rule from "./Rule.jsx";
export default function Tools({ word }) {
  const [isOpen, setOpen] = useState(false);
  return (
    <section>
      <button aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>Show tools</button>
      {isOpen && <button>{word}</button>}
      <Rule />
    </section>
  );
}
