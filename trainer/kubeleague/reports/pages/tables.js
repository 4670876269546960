const MOST_ROWS = 40;
const FIRST_ROWS = 20;

// A table that is wider than its place shows each row as a block, with a title for each value.
function fitTable(table) {
  table.classList.remove("stacked");
  table.classList.toggle("stacked", table.offsetWidth > table.parentElement.clientWidth);
}

function shortenTable(table) {
  const rows = [...table.tBodies[0].rows];
  if (rows.length <= MOST_ROWS) return;
  const button = element("button", { type: "button", className: "more" });
  const show = (all) => {
    for (const row of rows.slice(FIRST_ROWS)) row.hidden = !all;
    button.textContent = all ? `Show the first ${FIRST_ROWS} rows` : `Show all ${rows.length.toLocaleString("en")} rows`;
    button.onclick = () => {
      show(!all);
      fitTable(table);
      if (all) button.scrollIntoView({ block: "nearest" });
    };
  };
  show(false);
  table.after(button);
}

// A report's charts hold tens of thousands of values, so each table is built when it is first opened.
function tableOfValues({ dataset }) {
  const [titles, rows] = [dataset.titles, dataset.rows].map((text) => JSON.parse(text));
  const rowOf = (tag, texts) => {
    const cells = texts.map((text, column) => {
      const cell = element(tag, { className: column < dataset.textColumns ? "text" : "" }, text);
      cell.dataset.title = titles[column];
      return cell;
    });
    return element("tr", {}, ...cells);
  };
  const body = element("tbody", {});
  for (const row of rows) body.append(rowOf("td", row));
  return element("table", {}, element("thead", {}, rowOf("th", titles)), body);
}

const fitTables = () => document.querySelectorAll("table").forEach(fitTable);
document.querySelectorAll("table").forEach(shortenTable);
fitTables();
addEventListener("resize", fitTables);
for (const details of document.querySelectorAll("details")) {
  details.ontoggle = () => {
    if (!details.querySelector("table")) shortenTable(details.appendChild(tableOfValues(details)));
    fitTable(details.querySelector("table"));
  };
}
