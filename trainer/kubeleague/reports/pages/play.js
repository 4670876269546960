const part = (id) => document.getElementById(id);
const form = part("new");
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
let state = null;
let isBusy = false;

async function request(path, body) {
  const headers = { "Content-Type": "application/json", "State-Version": state?.version };
  const response = await fetch(path, body && { method: "POST", headers, body: JSON.stringify(body) });
  const answer = await response.json().catch(() => ({}));
  if (!response.ok) {
    throw new Error(typeof answer.detail === "string" ? answer.detail : "see the terminal for the cause");
  }
  state = answer;
  show();
}

// Sends one order, and then lets the other players move if it is their turn.
async function order(path, body) {
  if (isBusy) return;
  isBusy = true;
  let message;
  try {
    await request(path, body);
    message = state.message;
    if (!state.seat && !state.verdict) await request("reply", {});
  } catch (error) {
    message = await request("state").then(
      () => `That did not work: ${error.message}.`,
      () => "kubeleague play has stopped. Start it again, and open its new address.",
    );
  }
  Object.assign(part("message"), { textContent: message, hidden: !message });
  isBusy = false;
}

function show() {
  const colours = state.board?.style === "connect-four" ? ["red", "yellow"] : ["X", "O"];
  const turn = `Your move as ${state.seat}${state.board ? ` (${colours[state.moves.length % 2]})` : ""}.`;
  part("status").textContent = state.verdict || (state.seat ? turn : `${state.opponent} is thinking.`);
  if (state.board) showBoard(state.board);
  else showActions();
  showPredictions(part("predictions"), part("explain").checked ? state.predictions : {});
  part("moves").replaceChildren(...state.moves.map((move) => element("li", {}, move)));
  enable(part("take-back"), state.canTakeBack);
  enable(part("save"), state.verdict);
}

// Unlike `disabled`, this lets a button keep the keyboard's focus.
function enable(button, isEnabled) {
  button.ariaDisabled = String(!isEnabled);
}

function onPress(button, act) {
  button.onclick = () => button.ariaDisabled !== "true" && act();
  return button;
}

// The board has a button for each action, which holds the cells that the action can fill.
function showBoard({ style, columns, names, cellsOf, stones }) {
  const board = Object.assign(part("board"), { className: style });
  board.style.gridTemplateColumns = `repeat(${columns}, 1fr)`;
  const inOrder = [...cellsOf.keys()].sort((a, b) => cellsOf[a][0] - cellsOf[b][0]);
  inOrder.forEach((action, place) => {
    const button = board.children[place] ?? board.appendChild(element("button", { type: "button" }));
    const cells = cellsOf[action].map((cell) => stones[cell]);
    const classOf = (stone) => (stone ? `${stone.isFirst ? "first" : "second"} ${stone.isLast ? "last" : ""}` : "");
    button.replaceChildren(...cells.map((stone) => element("span", { className: classOf(stone) })));
    const owners = cells.filter(Boolean).map((stone) => (stone.isYours ? "yours" : "the opponent's"));
    button.ariaLabel = `${names[action]}: ${owners.join(", ") || "empty"}`;
    enable(button, state.actions.some((legal) => legal.action === action));
    onPress(button, () => order("move", { action }));
  });
}

function showActions() {
  const actions = part("actions");
  const hadFocus = actions.contains(document.activeElement) || document.activeElement === part("status");
  // Between its turns, a seat may have no observation. Its last one then stays.
  if (state.text || state.image) showPicture(part("picture"), state);
  actions.replaceChildren(
    ...state.actions.map(({ action, name }) =>
      onPress(element("button", { type: "button" }, name), () => order("move", { action })),
    ),
  );
  if (hadFocus) (actions.firstChild ?? part("status")).focus({ preventScroll: true });
}

part("board").onkeydown = (event) => {
  if (!(event.key in ARROWS)) return;
  const [across, down] = ARROWS[event.key];
  const buttons = [...part("board").children];
  buttons[buttons.indexOf(event.target) + across + down * state.board.columns]?.focus();
  event.preventDefault();
};
form.onsubmit = (event) => {
  event.preventDefault();
  const { side, opponent, simulations } = Object.fromEntries(new FormData(form));
  order("new", { side, opponent, simulations: simulations ? Number(simulations) : null });
};
form.opponent.onchange = () => {
  form.simulations.disabled = "scripted" in form.opponent.selectedOptions[0].dataset;
};
part("explain").onchange = show;
onPress(part("take-back"), () => order("take-back", {}));
onPress(part("save"), () => order("save", {}));
order("state").then(() => {
  for (const name of ["side", "opponent", "simulations"]) form[name].value = state[name] ?? "";
  form.opponent.onchange();
});
