import { createRoot } from "react-dom/client";
import Plots from "./Plots.jsx";

createRoot(document.getElementById("app")).render(<Plots words={["Water", "Weed", "Mulch", "Spades"]} />);
