import styled from "@emotion/styled";
import styles from "./Plots.module.css";
import Tools from "./Tools.jsx";
const Badge = styled.span`
  color: #cdcdcd;
`;
const Action = styled.button``;

function harvest() {
  throw new Error("Nothing is ripe");
}

export default function Plots({ words }) {
  return (
    <main>
      <button onClick={(event) => (event.target.textContent = "Done")}>{words[0]}</button>
      <button>{words[1]}</button>
      <Action
        type="button">{words[2]}</Action>
      <button onClick={harvest}>Harvest</button>
      <p className={styles.note}>Closed in May</p>
      <Badge>Three plots are free</Badge>
      <Tools word={words[3]} />
    </main>
  );
}
