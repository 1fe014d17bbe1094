// The report's behaviours: tables that filter, the checklist, and pictures that enlarge. Cells are only ever set as text.

const ROWS_AT_FIRST = 25;
const ROWS_MORE = 200;
const CHOICES = ["Status", "Check", "Kind", "Page"];

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {...(string | Node)} children
 */
function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

/** @param {Element} root */
function setUpTable(root) {
  const [data, filters, body, status] = ["script", ".filters", "tbody", "[role=status]"].map((part) =>
    root.querySelector(part),
  );
  const more = root.querySelector("button");
  if (!data || !filters || !body || !status || !more) return;
  /** @type {{texts: string[], rows: number[][]}} */
  const { texts, rows } = JSON.parse(data.textContent ?? "");
  const lowered = texts.map((text) => text.toLowerCase());
  const headings = [...root.querySelectorAll("th")];
  const columns = headings.map((heading, index) => {
    const name = heading.textContent ?? "";
    /** @param {number[]} row What follows its last column is the further pages that it is on. */
    const valuesOf = (row) => (name === "Page" ? [row[index], ...row.slice(headings.length)] : [row[index]]);
    const values = [...new Set(rows.flatMap(valuesOf))];
    // A column that is empty, or that names the only page, says nothing.
    const shown = values.length !== 1 || (name !== "Page" && texts[values[0]] !== "");
    if (!shown) heading.remove();
    return { name, index, values, valuesOf, shown };
  });

  const search = Object.assign(element("input"), { type: "search" });
  const choices = columns
    .filter((column) => CHOICES.includes(column.name) && column.values.length > 1)
    .map(({ name, values, valuesOf }) => {
      if (name !== "Status") values.sort((a, b) => texts[a].localeCompare(texts[b]));
      const select = element(
        "select",
        new Option("All", ""),
        ...values.map((value) => new Option(texts[value], `${value}`)),
      );
      filters.append(element("label", name, select));
      return { valuesOf, select };
    });
  filters.append(element("label", "Search", search));

  /** @param {number[]} row */
  const draw = (row) => {
    const cells = columns
      .filter((column) => column.shown)
      .map(({ name, index }) => {
        const text = texts[row[index]];
        const cell = element(
          "td",
          name === "Status" ? Object.assign(element("span", text), { className: `badge ${text}` }) : text,
        );
        cell.dataset.column = name;
        return cell;
      });
    return element("tr", ...cells);
  };
  let matching = rows;
  /** @param {number} number */
  const show = (number) => {
    body.append(...matching.slice(body.children.length, body.children.length + number).map(draw));
    status.textContent = matching.length ? `${body.children.length} of ${matching.length} rows` : "No row matches.";
    more.hidden = body.children.length === matching.length;
  };
  let applied = "";
  const filter = () => {
    const asked = JSON.stringify([search.value, ...choices.map(({ select }) => select.value)]);
    if (asked === applied) return;
    applied = asked;
    const wanted = search.value.trim().toLowerCase();
    const found = lowered.map((text) => text.includes(wanted));
    const chosen = choices.filter(({ select }) => select.value);
    matching = rows.filter(
      (row) =>
        chosen.every(({ valuesOf, select }) => valuesOf(row).includes(Number(select.value))) &&
        row.some((cell) => found[cell]),
    );
    body.replaceChildren();
    show(ROWS_AT_FIRST);
  };
  filters.addEventListener("input", filter);
  // After Back, the browser puts the choices back without an input event.
  addEventListener("pageshow", filter);
  more.addEventListener("click", () => show(ROWS_MORE));
  filter();
}

function setUpChecklist() {
  const [button, list] = [document.getElementById("copy"), document.getElementById("checklist")];
  if (!button || !(list instanceof HTMLTextAreaElement)) return;
  button.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(list.value);
      button.textContent = "Checklist copied";
    } catch {
      // A page that is not served securely has no clipboard, so the reader gets the text to copy.
      list.hidden = false;
      list.select();
      button.textContent = "Checklist selected: now copy it";
    }
  });
}

/** @param {Element} button */
function setUpPicture(button) {
  button.addEventListener("click", () => {
    const close = Object.assign(element("button", "Close"), { type: "button" });
    // A picture that is wider than the screen scrolls, by keyboard too.
    const frame = Object.assign(element("div", button.children[0].cloneNode()), { tabIndex: 0 });
    const dialog = Object.assign(element("dialog", close, frame), { className: "enlarged", ariaLabel: "Picture" });
    dialog.addEventListener("click", () => dialog.close());
    dialog.addEventListener("close", () => dialog.remove());
    document.body.append(dialog);
    dialog.showModal();
  });
}

document.querySelectorAll(".enlarge").forEach(setUpPicture);
document.querySelectorAll(".table").forEach(setUpTable);
setUpChecklist();
